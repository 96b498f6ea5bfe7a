import { groupKindOf, keyOf, refOf, type KubeObject } from '../api/object.js';
import type { BundleStatus, InstallRecord, Revision } from '../api/types.js';
import type { Change } from './apply.js';
import { failureTimes } from './inventory.js';
import { holdsData, isNeverRecreated } from './ownership.js';

/** Notes, before an upgrade's first write, which failures are older than it. Only a bundle that can roll back needs that. */
export function upgradeRecord(
  { install, inventory }: BundleStatus,
  { content }: Revision,
): InstallRecord['upgrade'] {
  if (!install?.lastHealthy) return undefined;
  return install.upgrade?.content === content
    ? install.upgrade
    : { content, lastFailure: failureTimes(inventory).at(-1) };
}

/** For as long as a rollback stands, the spec's own version counts as a failed upgrade. */
export function rollbackFailure({ request, replaces }: Revision, note?: string): InstallRecord['failure'] {
  return (
    replaces && { request, step: 'Apply', message: note ? `${replaces.message}; ${note}` : replaces.message }
  );
}

/**
 * Whether a rollback writes an object's manifest. A claim cannot shrink, an older CRD would prune fields from its
 * instances, and a Job would run again, so those stay as they are, present or not.
 */
export function isRolledBack({ object, live }: Change): boolean {
  if (isNeverRecreated(object)) return false;
  return !live || !holdsData(object) || groupKindOf(object) === 'Namespace';
}

/** A Job that the failed version pruned has had its run, so it is left out instead of being reported missing. */
export function withoutPrunedJobs(
  objects: ReadonlyMap<string, KubeObject>,
  changes: readonly Change[],
): Map<string, KubeObject> {
  const remaining = new Map(objects);
  for (const { object, previous, live } of changes)
    if (groupKindOf(object) === 'Job.batch' && !previous && !live) remaining.delete(keyOf(refOf(object)));
  return remaining;
}
