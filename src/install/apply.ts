import { describeRef, groupKindOf, refOf, type KubeObject } from '../api/object.js';
import { retry } from '../kube/backoff.js';
import { hasCode } from '../kube/errors.js';
import { inParallel } from './parallel.js';
import { isFromManifest, withoutForeignFields } from './foreign-fields.js';
import { isConflict, ObjectError, type ObjectClient } from './object-client.js';
import { inWaves } from './order.js';
import {
  bundleOf,
  describeOwner,
  isBundleReference,
  isKept,
  isMarkedKept,
  isOwn,
  RELEASED_BY,
  RESOURCE_POLICY,
  withOwner,
  type Owner,
} from './ownership.js';
import { kindDefinedBy } from './normalize.js';

/** One object to write. */
export interface Change {
  object: KubeObject;
  /** The same object in the installed version. */
  previous?: KubeObject;
  /** It is a Namespace or CRD that contains a kept object, and so must be kept too. */
  containsKept?: boolean;
  /** Its metadata in the cluster, if it exists. */
  live?: KubeObject;
}

export function isToBeKept({ object, live }: Change, owner: Owner): boolean {
  const keptByAdmin = live !== undefined && isMarkedKept(live) && !isFromManifest(live, RESOURCE_POLICY);
  return isKept(object, owner) || keptByAdmin;
}

/**
 * Looks at what exists before anything is written, and refuses the whole install over an object that is not this
 * bundle's to write. A Namespace that someone else made is only used, so it is left out of the result.
 */
export async function checkOwnership(
  client: ObjectClient,
  changes: readonly Change[],
  owner: Owner,
  isInstalling: (bundle: string) => Promise<boolean>,
): Promise<Change[]> {
  await inParallel(changes, async (change) => {
    change.live = await client.get(refOf(change.object));
  });
  const isWritable = async (live: KubeObject): Promise<boolean> => {
    const name = describeRef(refOf(live));
    if (live.metadata.deletionTimestamp) throw new Error(`${name} is still being deleted`);
    if (isOwn(live, owner)) return true;
    if (groupKindOf(live) === 'Namespace') return false;
    const other = bundleOf(live.metadata);
    if (other && (await isInstalling(other)))
      throw new Error(`${name} already exists and belongs to BundleDeployment ${other}`);
    if (owner.adopt) return true;
    throw new Error(`${name} already exists and ${describeOwner(live)}; set spec.adopt to take it over`);
  };
  const writable: Change[] = [];
  for (const change of changes) if (!change.live || (await isWritable(change.live))) writable.push(change);
  return writable;
}

/** Server-side apply, in dependency order. */
export async function applyAll(
  client: ObjectClient,
  changes: readonly Change[],
  owner: Owner,
  onApplied?: (object: KubeObject) => void,
): Promise<void> {
  const newKinds = new Set(changes.map(({ object }) => kindDefinedBy(object)));
  for (const wave of inWaves(changes, ({ object }) => refOf(object))) {
    await inParallel(wave, async (change) => {
      // A CRD takes a moment to be served, and so does a change to its schema.
      const settling = (error: unknown): boolean =>
        newKinds.has(groupKindOf(change.object)) &&
        error instanceof ObjectError &&
        !hasCode(error.cause, 403);
      await retry(() => applyOne(client, change, owner), {
        attempts: 10,
        when: settling,
        signal: client.signal,
      });
      onApplied?.(change.object);
    });
  }
}

function applyOne(
  client: ObjectClient,
  { object, previous, containsKept, live: known }: Change,
  owner: Owner,
): Promise<void> {
  let attempts = 0;
  const attempt = async (): Promise<void> => {
    const live = attempts++ === 0 ? known : await client.get(refOf(object));
    if (live && known && live.metadata.uid !== known.metadata.uid && !isOwn(live, owner))
      throw new Error(`${describeRef(refOf(object))} was replaced while it was being applied`);
    const kept = containsKept || isToBeKept({ object, live }, owner);
    const desired = withOwner(live ? withoutForeignFields(object, previous, live) : object, owner, kept);
    // Field ownership was read at this resourceVersion, so the apply must fail if the object has changed since.
    // After four conflicts the object is changing too often for that, and only its uid is required to match.
    if (attempts < 5) desired.metadata.resourceVersion = live?.metadata.resourceVersion;
    else desired.metadata.uid = live?.metadata.uid;
    const applied = await client.apply(desired);
    // An apply leaves other managers' owner references, such as RukPak's, which would get a kept object deleted.
    const references = applied.metadata.ownerReferences ?? [];
    const wanted = references.filter((each) => !isBundleReference(each) || (!kept && each.uid === owner.uid));
    if (wanted.length < references.length || applied.metadata.annotations?.[RELEASED_BY])
      await client.patchMetadata(applied, { ownerReferences: wanted, annotations: { [RELEASED_BY]: null } });
  };
  return retry(attempt, { attempts: 8, when: isConflict, signal: client.signal });
}
