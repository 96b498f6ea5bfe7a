import { selectorProblem } from '../api/labels.js';
import { LIMITS } from '../api/names.js';
import { groupOf, keyOf, kindOf, plainRef, refOf, type KubeObject, type ObjectRef } from '../api/object.js';
import { compareText } from '../api/text.js';
import type { BundleDeployment, InventoryEntry, Memory } from '../api/types.js';
import type { Release } from '../health/observation.js';
import type { Subscriptions } from '../kube/cache/object-cache.js';
import type { CacheQuery, Snapshot } from '../kube/cache/view.js';
import { describeRelease, type HelmRelease, type ReleaseName } from './helm-release.js';
import { belongs, selectorQueries, type Selector } from './selector.js';

export type Lookup =
  Exclude<Snapshot, { state: 'ready' }> | { state: 'ready'; object?: KubeObject; removed?: KubeObject };

export interface Listed {
  entry: InventoryEntry;
  /** How it was looked for, and what came of it. Absent while an install is bringing it in or taking it out. */
  found?: { query: CacheQuery; lookup: Lookup };
}

export interface Membership {
  members: Listed[];
  release?: Release;
  lookupFailures: string[];
  notes: string[];
  /** Something that decides who the members are has not been read yet. */
  loading: boolean;
}

export interface Readers {
  subscriptions: Subscriptions;
  helm: HelmRelease;
  /** Whether a probe could look past the metadata of such an object. */
  needsWhole(query: CacheQuery): boolean;
}

/** Which objects belong to a bundle now: those that were installed, then those that `spec.observe` finds. */
export function membershipOf({ spec, status }: BundleDeployment, readers: Readers): Membership {
  const roll = new Roll(status?.inventory ?? [], readers);
  const { helmRelease, objects = [], selector } = spec.observe ?? {};
  roll.addInstalled();
  const release = helmRelease && roll.addRelease(helmRelease);
  for (const ref of objects) roll.addByName(ref, 'objects');
  if (selector) roll.addSelected(selector);
  return {
    members: roll.members(),
    release,
    lookupFailures: roll.failures,
    notes: [...roll.notes].sort(),
    loading: roll.loading,
  };
}

class Roll {
  readonly failures: string[] = [];
  readonly notes = new Set<string>();
  loading = false;
  private readonly previous: Map<string, InventoryEntry>;
  private readonly listed = new Map<string, Listed>();

  constructor(
    inventory: readonly InventoryEntry[],
    private readonly readers: Readers,
  ) {
    this.previous = new Map(inventory.map((entry) => [keyOf(entry), entry]));
  }

  members(): Listed[] {
    return [...this.listed].sort(([a], [b]) => compareText(a, b)).map(([, member]) => member);
  }

  addInstalled(): void {
    for (const [key, entry] of this.previous) {
      if (!entry.observed) this.listed.set(key, entry.stage ? { entry } : { entry, found: this.find(entry) });
    }
  }

  addByName(ref: ObjectRef, observed: InventoryEntry['observed'], memory?: Memory): void {
    this.add(ref, observed, this.find(ref), memory);
  }

  addRelease(release: ReleaseName): Release | undefined {
    const name = describeRelease(release);
    const state = this.readers.helm.read(release);
    if (state.state === 'absent') return { found: false, name };
    if (state.state === 'ready') {
      const { version, result, objects } = state.record;
      for (const { ref, expires } of objects)
        this.addByName(ref, 'helmRelease', expires ? { expires } : undefined);
      return { found: true, version, result };
    }
    this.noteUnread(name, state);
    for (const entry of this.previous.values()) {
      if (entry.observed !== 'helmRelease') continue;
      // An object that is gone may have been dropped by the very revision that cannot be read.
      const { query, lookup } = this.find(entry);
      this.add(entry, 'helmRelease', {
        query,
        lookup: lookup.state === 'ready' && !lookup.object ? state : lookup,
      });
    }
    return undefined;
  }

  addSelected(selector: Selector): void {
    for (const each of selectorQueries(selector)) {
      const query = { ...each, whole: this.readers.needsWhole(each) };
      const snapshot = this.select(selector, query);
      if (snapshot.state === 'ready') {
        for (const object of snapshot.objects)
          this.add(refOf(object), 'selector', { query, lookup: { state: 'ready', object } });
        continue;
      }
      this.noteUnread(`${query.kind} objects`, snapshot);
      for (const entry of this.previous.values()) {
        const ofKind = entry.kind === query.kind && groupOf(entry.apiVersion) === query.group;
        if (ofKind && entry.observed === 'selector') this.add(entry, 'selector', { query, lookup: snapshot });
      }
    }
  }

  private select(selector: Selector, query: CacheQuery): Snapshot {
    const problem = selectorProblem(selector);
    if (problem) return { state: 'failed', message: problem };
    const snapshot = this.read(query);
    if (snapshot.state !== 'ready') return snapshot;
    const objects = snapshot.objects.filter((object) => belongs(selector, object));
    const added = objects.filter((object) => !this.listed.has(keyOf(refOf(object)))).length;
    if (added === 0 || this.listed.size + added <= LIMITS.objects) return { state: 'ready', objects };
    return { state: 'failed', message: `they take the bundle past the limit of ${LIMITS.objects} objects` };
  }

  private read(query: CacheQuery): Snapshot {
    const snapshot = this.readers.subscriptions.read(query);
    if (snapshot.state === 'ready' && snapshot.unserved) this.notes.add(snapshot.unserved);
    return snapshot;
  }

  private noteUnread(what: string, lookup: Exclude<Lookup, { state: 'ready' }>): void {
    if (lookup.state === 'loading') this.loading = true;
    this.failures.push(`${what} ${describeUnread(lookup)}`);
  }

  /** The first claim to an object wins, and the object keeps its history whichever that is. */
  private add(
    ref: ObjectRef,
    observed: InventoryEntry['observed'],
    found: Listed['found'],
    initial?: Memory,
  ): void {
    const key = keyOf(ref);
    const claimed = this.listed.get(key);
    if (claimed) {
      claimed.found ??= found;
      return;
    }
    const memory = this.previous.get(key)?.memory ?? initial;
    this.listed.set(key, { entry: { ...plainRef(ref), observed, ...(memory && { memory }) }, found });
  }

  private find(ref: ObjectRef): NonNullable<Listed['found']> {
    const query: CacheQuery = { ...kindOf(ref), namespace: ref.namespace, name: ref.name };
    query.whole = this.readers.needsWhole(query);
    const snapshot = this.read(query);
    if (snapshot.state !== 'ready') return { query, lookup: snapshot };
    return { query, lookup: { state: 'ready', object: snapshot.objects[0], removed: snapshot.removed } };
  }
}

export function describeUnread(lookup: Exclude<Lookup, { state: 'ready' }>): string {
  return lookup.state === 'loading' ? 'cannot be read yet' : `cannot be read: ${lookup.message}`;
}

export function objectOf({ found }: Listed): KubeObject | undefined {
  return found?.lookup.state === 'ready' ? found.lookup.object : undefined;
}
