import type { KubeObject, ObjectRef } from '../api/object.js';
import { objectOf, type MemberList } from './member-list.js';

/** The owner deletes an object first, and drops it from its list in a later write. */
const PRUNE_GRACE_MS = 15_000;
/** That write may wait for the health checks at the end of a sync. */
const SYNC_GRACE_MS = 600_000;

/** What a GitOps tool's own object says about the objects that it manages. */
export interface Owner {
  resourcesOf(owner: KubeObject): ObjectRef[];
  isSyncing(owner: KubeObject): boolean;
  /** It lists objects that it will create only once a person tells it to. */
  awaitsApproval?(owner: KubeObject): boolean;
}

/** Adds an object that lists other objects in its status, and those others. */
export function addOwnerAndResources(ref: ObjectRef, kind: Owner, members: MemberList): void {
  const found = members.findByName(ref);
  members.add(ref, found);
  if (found.snapshot.state !== 'ready')
    return members.keepPrevious(`the objects of ${ref.kind} ${ref.name}`, found.snapshot);
  const owner = objectOf({ found });
  if (!owner || owner.metadata.deletionTimestamp) return;
  const pruneGrace = kind.isSyncing(owner) ? SYNC_GRACE_MS : PRUNE_GRACE_MS;
  for (const resource of kind.resourcesOf(owner))
    members.add(resource, {
      ...members.findByName(resource),
      listedIn: found.query,
      optional: kind.awaitsApproval?.(owner),
      pruneGrace,
    });
}
