import { OWNER_KIND_LABEL, OWNER_NAME_LABEL } from '../api/names.js';
import { groupKindOf, type KubeObject, type ObjectRef } from '../api/object.js';
import { retry } from '../kube/backoff.js';
import { forEach } from './each.js';
import { isConflict, type ObjectClient } from './object-client.js';
import { inWaves } from './order.js';
import {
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
async function withOwn(
  client: ObjectClient,
  refs: readonly ObjectRef[],
  owner: Owner,
  action: (live: KubeObject, ref: ObjectRef) => Promise<void>,
): Promise<void> {
  await forEach(refs, (ref) => {
    const attempt = async (): Promise<void> => {
      const live = await client.get(ref);
      if (live && isOwn(live, owner)) await action(live, ref);
    };
    return retry(attempt, { attempts: 8, when: isConflict, signal: client.signal });
  });
}

/** Whether deleting a Namespace or a CRD would take with it an object that is staying. */
async function holdsAny(
  client: ObjectClient,
  container: ObjectRef,
  staying: readonly ObjectRef[],
): Promise<boolean> {
  if (groupKindOf(container) === 'Namespace')
    return staying.some(({ namespace }) => namespace === container.name);
  if (container.kind !== 'CustomResourceDefinition') return false;
  const group = container.name.slice(container.name.indexOf('.') + 1);
  for (const ref of staying.filter(({ apiVersion }) => apiVersion.startsWith(`${group}/`))) {
    const { plural } = await client.discovery.resolve({ group, kind: ref.kind });
    if (`${plural}.${group}` === container.name) return true;
  }
  return false;
}

/** Once an object has left the inventory, only a mark on its Namespace and CRD tells that they must stay too. */
async function keepContainers(
  client: ObjectClient,
  ref: ObjectRef,
  candidates: readonly ObjectRef[],
  owner: Owner,
): Promise<void> {
  const containers: ObjectRef[] = [];
  for (const each of candidates) if (await holdsAny(client, each, [ref])) containers.push(each);
  await withOwn(client, containers, owner, async (live) => {
    if (isMarkedKept(live)) return;
    await client.patchMetadata(live, {
      ...withoutBundleReferences(live),
      annotations: { [RESOURCE_POLICY]: 'keep' },
    });
  });
}

/** Deletes what a new version has dropped, and returns what it let go instead. It can be run again at any point. */
export async function prune(
  client: ObjectClient,
  dropped: readonly ObjectRef[],
  staying: readonly ObjectRef[],
  owner: Owner,
): Promise<ObjectRef[]> {
  const letGo: ObjectRef[] = [];
  for (const wave of inWaves(dropped, (ref) => ref).reverse()) {
    await withOwn(client, wave, owner, async (live, ref) => {
      const released =
        live.metadata.labels?.[OWNER_NAME_LABEL] === undefined && live.metadata.annotations?.[RELEASED_BY];
      if (!released && !isKept(live, owner) && !(await holdsAny(client, ref, [...staying, ...letGo]))) {
        return client.delete(live);
      }
      if (isMarkedKept(live)) await keepContainers(client, ref, [...staying, ...dropped], owner);
      await client.patchMetadata(live, {
        ...withoutBundleReferences(live),
        labels: { [OWNER_KIND_LABEL]: null, [OWNER_NAME_LABEL]: null },
        annotations: { [RELEASED_BY]: owner.name },
      });
      letGo.push(ref);
    });
  }
  return letGo;
}

/** Leaves objects in place, labels and all, but no longer to be deleted with the bundle. */
export function disown(client: ObjectClient, refs: readonly ObjectRef[], owner: Owner): Promise<void> {
  return withOwn(client, refs, owner, async (live) => {
    if (live.metadata.ownerReferences?.some(isBundleReference))
      await client.patchMetadata(live, withoutBundleReferences(live));
  });
}
