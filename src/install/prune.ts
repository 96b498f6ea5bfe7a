import { OWNER_KIND_LABEL, OWNER_NAME_LABEL } from '../api/names.js';
import { groupKindOf, type KubeObject, type ObjectRef } from '../api/object.js';
import { retry } from '../kube/backoff.js';
import { forEach } from './each.js';
import { isConflict, type ObjectClient } from './object-client.js';
import { inWaves } from './order.js';
import { isBundleReference, isKept, isOwn, RELEASED_BY, type Owner } from './ownership.js';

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
