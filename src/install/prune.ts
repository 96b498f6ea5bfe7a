import { OWNER_KIND_LABEL, OWNER_NAME_LABEL } from '../api/names.js';
import type { KubeObject, ObjectRef } from '../api/object.js';
import { retry } from '../kube/backoff.js';
import { inParallel } from './parallel.js';
import { isConflict, type ObjectClient } from './object-client.js';
import { inWaves } from './order.js';
import {
  containsAny,
  isBundleReference,
  isKept,
  isMarkedKept,
  isOwn,
  RELEASED_BY,
  RESOURCE_POLICY,
  type Owner,
} from './ownership.js';

function withoutBundleReferences({ metadata }: KubeObject): Record<string, unknown> {
  return { ownerReferences: metadata.ownerReferences?.filter((reference) => !isBundleReference(reference)) };
}

/** Acts on each object that is still the owner's. One that someone else has taken, or replaced, is left alone. */
async function forEachOwned(
  client: ObjectClient,
  refs: readonly ObjectRef[],
  owner: Owner,
  action: (live: KubeObject, ref: ObjectRef) => Promise<void>,
): Promise<void> {
  await inParallel(refs, (ref) => {
    const attempt = async (): Promise<void> => {
      const live = await client.get(ref);
      if (live && isOwn(live, owner)) await action(live, ref);
    };
    return retry(attempt, { attempts: 8, when: isConflict, signal: client.signal });
  });
}

/** A kept object leaves the inventory, so its Namespace and CRD are annotated to keep later upgrades from deleting them. */
async function keepContainers(
  client: ObjectClient,
  ref: ObjectRef,
  candidates: readonly ObjectRef[],
  owner: Owner,
): Promise<void> {
  const containers = candidates.filter(
    ({ kind }) => kind === 'Namespace' || kind === 'CustomResourceDefinition',
  );
  await forEachOwned(client, containers, owner, async (live) => {
    if (isMarkedKept(live) || !containsAny([ref])(live)) return;
    await client.patchMetadata(live, {
      ...withoutBundleReferences(live),
      annotations: { [RESOURCE_POLICY]: 'keep' },
    });
  });
}

/** Deletes what a new version has dropped, and returns what it kept in the cluster instead. It can be run again at any point. */
export async function prune(
  client: ObjectClient,
  dropped: readonly ObjectRef[],
  staying: readonly ObjectRef[],
  owner: Owner,
): Promise<ObjectRef[]> {
  const released: ObjectRef[] = [];
  for (const wave of inWaves(dropped, (ref) => ref).reverse()) {
    const containsStaying = containsAny([...staying, ...released]);
    await forEachOwned(client, wave, owner, async (live, ref) => {
      const wasReleased =
        live.metadata.labels?.[OWNER_NAME_LABEL] === undefined && live.metadata.annotations?.[RELEASED_BY];
      if (!wasReleased && !isKept(live, owner) && !containsStaying(live)) {
        return client.delete(live);
      }
      if (isMarkedKept(live)) await keepContainers(client, ref, [...staying, ...dropped], owner);
      await client.patchMetadata(live, {
        ...withoutBundleReferences(live),
        labels: { [OWNER_KIND_LABEL]: null, [OWNER_NAME_LABEL]: null },
        annotations: { [RELEASED_BY]: owner.name },
      });
      released.push(ref);
    });
  }
  return released;
}

/** Leaves objects in place, labels and all, but no longer to be deleted with the bundle. */
export function disown(client: ObjectClient, refs: readonly ObjectRef[], owner: Owner): Promise<void> {
  return forEachOwned(client, refs, owner, async (live) => {
    if (live.metadata.ownerReferences?.some(isBundleReference))
      await client.patchMetadata(live, withoutBundleReferences(live));
  });
}
