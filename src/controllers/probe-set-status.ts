import { isDeepStrictEqual } from 'node:util';
import { CONTROLLER_NAME, PROBE_SETS } from '../api/names.js';
import { plural } from '../api/text.js';
import type { ProbeSet } from '../api/types.js';
import { mergeConditions, type ConditionText } from '../report/conditions.js';
import { ignoreNotFound } from '../kube/errors.js';
import { MERGE_PATCH, pathOf } from '../kube/resource.js';
import type { Probe } from '../probes/compile.js';
import type { Shared } from './caches.js';
import type { CompiledProbeSet } from '../engine/probe-sets.js';
import { WorkQueue } from './work-queue.js';

/** Counts change with every verdict, so they are gathered for this long before they are written. */
const GATHER_MS = 2000;

type Counts = NonNullable<NonNullable<ProbeSet['status']>['probes']>;

function validity(probes: readonly Probe[], counts: Counts = []): ConditionText {
  const problems = probes.flatMap(({ spec, error }) => (error ? `probe "${spec.name}": ${error}` : []));
  if (problems.length > 0) return { status: 'False', reason: 'InvalidProbe', message: problems.join('; ') };
  const idle = counts
    .filter(({ selected }) => selected === 0)
    .map(({ name }) => `; probe "${name}" selects no object`);
  return {
    status: 'True',
    reason: 'Valid',
    message: `${plural(probes.length, 'probe')} compiled${idle.join('')}`,
  };
}

async function writeStatus(
  { transport, tally }: Shared,
  set: CompiledProbeSet,
  signal: AbortSignal,
): Promise<void> {
  const { name, resourceVersion, generation: observedGeneration = 0 } = set.metadata;
  const probes = tally.complete
    ? set.spec.probes.map((probe) => ({ name: probe.name, ...tally.totalOf(`${name}/${probe.name}`) }))
    : set.status?.probes;
  const conditions = mergeConditions(
    set.status?.conditions,
    { Valid: validity(set.probes, probes) },
    observedGeneration,
    Date.now(),
  );
  const status = { observedGeneration, conditions, ...(probes && { probes }) };
  if (isDeepStrictEqual(status, set.status)) return;
  await transport
    .json({
      method: 'PATCH',
      path: `${pathOf(PROBE_SETS, { name })}/status`,
      query: { fieldManager: CONTROLLER_NAME },
      headers: MERGE_PATCH,
      body: { metadata: { resourceVersion }, status },
      signal,
    })
    .catch(ignoreNotFound);
}

/** Keeps each ProbeSet's `Valid` condition, and the counts of what its probes find. */
export function probeSetsController(shared: Shared): WorkQueue {
  const { probeSets, leadership, tally, instruments, log } = shared;
  const queue = new WorkQueue({
    name: 'probesets',
    async reconcile(name, signal) {
      const set = probeSets.get(name);
      if (set && leadership.isLeader()) await writeStatus(shared, set, signal);
      return undefined;
    },
    workers: 2,
    deadlineMs: 60_000,
    retry: { firstMs: 200, capMs: 30_000 },
    drains: true,
    instruments,
    log,
  });
  probeSets.onChange((name) => queue.add(name));
  let gathering: NodeJS.Timeout | undefined;
  const addAll = (): void => {
    gathering = undefined;
    for (const name of probeSets.names()) queue.add(name);
  };
  leadership.onChange(addAll);
  tally.onChange = (): void => void (gathering ??= setTimeout(addAll, GATHER_MS).unref());
  return queue;
}
