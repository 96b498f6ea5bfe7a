import { isDeepStrictEqual } from 'node:util';
import { describeRef, groupKindOf, keyOf, refOf, type KubeObject, type ObjectRef } from '../api/object.js';
import type { BundleStatus, InventoryEntry, Revision } from '../api/types.js';
import { applyAll, checkOwnership, isToBeKept, type Change } from './apply.js';
import type { ObjectLocks } from './object-locks.js';
import { inParallel } from './parallel.js';
import {
  asObserved,
  installedEntries,
  withApplied,
  withCommitted,
  withoutLeaving,
  withPlanned,
} from './inventory.js';
import type { ObjectClient } from './object-client.js';
import { isKept, containsAny, type Owner } from './ownership.js';
import { indexByKey, normalize } from './normalize.js';
import { disown, prune } from './prune.js';

/** A volume claim would come back empty and look healthy, and a Job would run again. */
const NEVER_RECREATED = new Set(['PersistentVolumeClaim', 'Job.batch']);
const NAMED_IN_NOTE = 5;

export interface Version {
  revision: Revision;
  objects: readonly KubeObject[];
}

export interface InstallerOptions {
  client: ObjectClient;
  owner: Owner;
  locks: ObjectLocks;
  /** Whether a BundleDeployment of this name exists and has a source. */
  isInstalling: (bundle: string) => Promise<boolean>;
  /** Stores a change to the bundle's status, and returns the result. */
  record: (change: (status: BundleStatus) => BundleStatus) => Promise<BundleStatus>;
}

/** The entries whose objects have been reported missing, and may be put back. */
export function recreatable(inventory: readonly InventoryEntry[] | undefined): InventoryEntry[] {
  return installedEntries(inventory).filter(
    (entry) => entry.memory?.gone && !entry.stage && !NEVER_RECREATED.has(groupKindOf(entry)),
  );
}

/** The life cycle of one bundle's objects. Each step can be cut short at any point and simply run again. */
export class Installer {
  constructor(private readonly options: InstallerOptions) {}

  /** Plans, applies, and only then prunes. */
  async install(next: Version, installed: Version | undefined): Promise<void> {
    const { client, owner, locks, record } = this.options;
    const objects = await normalize(next.objects, next.revision.namespace, client.discovery);
    // A Namespace is shared by design, and locking it would make its bundles install one by one.
    const keys = [...objects].filter(([, { kind }]) => kind !== 'Namespace').map(([key]) => key);
    const { inventory } = await locks.withLocks(keys, () => this.apply(next.revision, objects, installed));

    const dropped = installedEntries(inventory).filter((entry) => !objects.has(keyOf(entry)));
    let released: ObjectRef[] = [];
    if (dropped.length > 0) {
      await record((status) => ({ ...status, inventory: withCommitted(status.inventory, objects) }));
      released = await prune(client, dropped, [...objects.values()].map(refOf), owner);
    }
    await record((status) => ({
      ...status,
      inventory: withoutLeaving(withCommitted(status.inventory, objects)),
      install: { active: next.revision, note: noteOn(released) },
    }));
  }

  /** Puts back what is missing, from the installed version. Returns what it put back. */
  async recreate(entries: readonly InventoryEntry[], installed: Version): Promise<ObjectRef[]> {
    const { client, owner } = this.options;
    const find = indexByKey(installed.objects, installed.revision.namespace);
    const kept = installed.objects.filter((object) => isKept(object, owner)).map(refOf);
    const containsKept = containsAny(
      kept.map((ref) => ({ namespace: installed.revision.namespace, ...ref })),
    );
    const changes: Change[] = [];
    await inParallel(entries, async (entry) => {
      const object = find(keyOf(entry));
      if (object && !(await client.get(entry))) changes.push({ object, containsKept: containsKept(object) });
    });
    await applyAll(client, changes, owner);
    return changes.map(({ object }) => refOf(object));
  }

  /** For a bundle whose source was removed: its objects stay, and are no longer its to delete. */
  async release(inventory: readonly InventoryEntry[] | undefined): Promise<void> {
    const { client, owner, record } = this.options;
    await disown(client, installedEntries(inventory), owner);
    await record((status) => ({ ...status, inventory: asObserved(status.inventory), install: undefined }));
  }

  private async apply(
    target: Revision,
    objects: Map<string, KubeObject>,
    installed: Version | undefined,
  ): Promise<BundleStatus> {
    const { client, owner, record, isInstalling } = this.options;
    const findPrevious = indexByKey(installed?.objects ?? [], installed?.revision.namespace ?? '');
    const wanted = [...objects].map(([key, object]): Change => ({ object, previous: findPrevious(key) }));
    const changes = await checkOwnership(client, wanted, owner, isInstalling);

    const planned = await record((status) => ({
      ...status,
      inventory: withPlanned(status.inventory, objects),
      install: { ...status.install, target },
    }));
    const entries = new Map(installedEntries(planned.inventory).map((entry) => [keyOf(entry), entry]));
    const dropped = [...entries.keys()].flatMap((key) => (objects.has(key) ? [] : (findPrevious(key) ?? [])));
    const kept = changes.filter((change) => isToBeKept(change, owner)).map(({ object }) => object);
    const containsKept = containsAny([...kept, ...dropped.filter((each) => isKept(each, owner))].map(refOf));
    const due = changes.flatMap((change) => {
      const entry = entries.get(keyOf(refOf(change.object)));
      const resumed = entry?.applied === target.content ? { ...change, previous: change.object } : change;
      const madeBefore = entry?.stage !== 'Planned' || entry.applied !== undefined;
      return madeBefore && staysGone(resumed)
        ? []
        : { ...resumed, containsKept: containsKept(change.object) };
    });
    const applied = new Set<string>();
    try {
      await applyAll(client, due, owner, (object) => applied.add(keyOf(refOf(object))));
    } catch (error) {
      await record((status) => ({
        ...status,
        inventory: withApplied(status.inventory, applied, target.content),
      }));
      throw error;
    }
    return planned;
  }
}

/** An upgrade does not recreate a deleted claim or Job either, unless it changes the Job's spec. */
function staysGone({ object, previous, live }: Change): boolean {
  if (live || !NEVER_RECREATED.has(groupKindOf(object))) return false;
  return object.kind !== 'Job' || !previous || isDeepStrictEqual(object.spec, previous.spec);
}

function noteOn(released: readonly ObjectRef[]): string | undefined {
  if (released.length === 0) return undefined;
  const names = released.map(describeRef).sort();
  const rest = names.length > NAMED_IN_NOTE ? ` and ${names.length - NAMED_IN_NOTE} more` : '';
  return `no longer in the bundle, but kept in the cluster: ${names.slice(0, NAMED_IN_NOTE).join(', ')}${rest}`;
}
