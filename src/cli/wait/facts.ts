import { configMapsOf, sourceOf, sourceVersionOf } from '../../api/bundle.js';
import { DEFAULT_NAMESPACE } from '../../api/names.js';
import { groupOf, queryOf, type KubeObject, type Query } from '../../api/object.js';
import type { BundleDeployment } from '../../api/types.js';
import type { ListReader } from '../../kube/list-reader.js';
import type { Snapshot } from '../../kube/reader.js';
import { containersOf, type Container } from '../../rules/cause/containers.js';
import { findEvent, lastSeen } from '../../rules/cause/events.js';
import { selectorOf } from '../../rules/cause/ownership.js';
import { latest, timeOf } from '../../rules/fields.js';
import { isNative } from '../../rules/kinds/native.js';
import type { Event, Pod } from '../../rules/typed.js';
import type { Round } from './gate.js';

// What the gate needs to know besides the verdict.

/** Undefined if they cannot be read. */
async function readAll(reader: ListReader, queries: readonly Query[]): Promise<KubeObject[] | undefined> {
  const { answers } = await reader.settle(() => {
    const all: Snapshot[] = queries.map((query) => reader.read(query));
    return { answers: all, loading: all.some(({ state }) => state === 'loading') };
  });
  if (answers.some(({ state }) => state !== 'ready')) return undefined;
  return answers.flatMap((answer) => (answer.state === 'ready' ? answer.objects : []));
}

/** The BackOff Events in the namespaces of some pods, newest first. There are none for a caller who may not read Events. */
async function backOffsNear(pods: readonly Pod[], reader: ListReader): Promise<Event[]> {
  const fields = { 'involvedObject.kind': 'Pod', reason: 'BackOff' };
  const namespaces = [...new Set(pods.map(({ metadata }) => metadata.namespace))];
  const lists = await Promise.all(
    namespaces.map((namespace) =>
      reader.readNow<Event>({ group: '', version: 'v1', kind: 'Event', namespace, fields }),
    ),
  );
  return lists.flat().sort((a, b) => lastSeen(b) - lastSeen(a));
}

/**
 * Undefined if the container is not running. A busy kubelet can leave a pod's status as it was for half a minute
 * after a crash. It sends Events through another queue, so a back-off after the start shows that the run is over.
 */
function runningSince(
  { metadata }: Pod,
  container: Container,
  backOffs: readonly Event[],
): number | undefined {
  const startedAt = timeOf(container.status.state?.running?.startedAt);
  const own = (): Event[] => backOffs.filter(({ involvedObject }) => involvedObject.uid === metadata.uid);
  const backOff = findEvent(own, container, /^BackOff: Back-off restarting/);
  return backOff && lastSeen(backOff) > (startedAt ?? 0) ? undefined : startedAt;
}

/** `now` is from before the pods were listed: a list says nothing of the time that has passed since. */
export async function newestContainer(
  { status }: BundleDeployment,
  reader: ListReader,
  now: number,
): Promise<Round['newest']> {
  const entries = (status?.inventory ?? []).filter(
    ({ apiVersion, kind, memory }) =>
      !memory?.ignored &&
      kind !== 'Job' &&
      (kind === 'Pod' || memory?.template || memory?.had || !isNative(groupOf(apiVersion))) &&
      kind !== 'Service',
  );
  const objects = await readAll(reader, entries.map(queryOf));
  const queries = (objects ?? []).flatMap((object): Query[] => {
    const { namespace, name } = object.metadata;
    const selection = object.kind === 'Pod' ? { name } : { selector: selectorOf(object) };
    return (selection.name ?? selection.selector)
      ? [{ group: '', version: 'v1', kind: 'Pod', namespace, ...selection }]
      : [];
  });
  const pods = objects && ((await readAll(reader, queries)) as Pod[] | undefined);
  if (!pods) return undefined;
  const lasting = pods.filter(
    ({ metadata, spec, status }) =>
      !metadata.deletionTimestamp &&
      (spec?.restartPolicy ?? 'Always') === 'Always' &&
      status?.phase === 'Running',
  );
  const backOffs = await backOffsNear(lasting, reader);
  // A container that has just ended is about to start again.
  const starts = lasting.flatMap((pod) =>
    containersOf(pod)
      .filter(({ role }) => role !== 'init container')
      .map((container) => runningSince(pod, container, backOffs) ?? now),
  );
  const startedAt = latest(starts);
  return { startedAt, ageMs: now - (startedAt ?? -Infinity) };
}

/** Whether the ConfigMaps of a source are not the ones that were installed. They are in the controller's namespace. */
export async function isOutdated(
  { spec, status }: BundleDeployment,
  reader: ListReader,
  home?: string,
): Promise<boolean> {
  const source = sourceOf(spec);
  const { active } = status?.install ?? {};
  if (!source?.configMaps || !active) return false;
  for (const namespace of home ? [home] : [DEFAULT_NAMESPACE, active.namespace]) {
    const queries = configMapsOf(source, namespace);
    const versions = (await readAll(reader, queries))?.map(({ metadata }) => metadata.resourceVersion);
    if (versions && sourceVersionOf(source, versions) === active.source) return false;
  }
  return true;
}
