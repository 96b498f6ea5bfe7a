import { isDeepStrictEqual } from 'node:util';
import { CONTROLLER_NAME, PROBE_SETS } from '../api/names.js';
import { plural } from '../api/text.js';
import { mergeConditions, type ConditionText } from '../report/conditions.js';
import { ignoreNotFound } from '../kube/errors.js';
import { MERGE_PATCH, pathOf } from '../kube/resource.js';
import type { Transport } from '../kube/transport.js';
import type { Probe } from '../probes/compile.js';
import type { Shared } from './caches.js';
import type { CompiledProbeSet } from './probe-sets.js';
import { WorkQueue } from './work-queue.js';

function validity(probes: readonly Probe[]): ConditionText {
  const problems = probes.flatMap(({ spec, error }) => (error ? `probe "${spec.name}": ${error}` : []));
  return problems.length > 0
    ? { status: 'False', reason: 'InvalidProbe', message: problems.join('; ') }
    : { status: 'True', reason: 'Valid', message: `${plural(probes.length, 'probe')} compiled` };
}

async function reportValidity(
  transport: Transport,
  set: CompiledProbeSet,
  signal: AbortSignal,
): Promise<void> {
  const { name, resourceVersion, generation: observedGeneration = 0 } = set.metadata;
  const conditions = mergeConditions(
    set.status?.conditions,
    { Valid: validity(set.probes) },
    observedGeneration,
    Date.now(),
  );
  const status = { observedGeneration, conditions };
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

/** Keeps each ProbeSet's `Valid` condition. */
export function probeSetsController({
  probeSets,
  leadership,
  transport,
  instruments,
  log,
}: Shared): WorkQueue {
  const queue = new WorkQueue({
    name: 'probesets',
    async reconcile(name, signal) {
      const set = probeSets.get(name);
      if (set && leadership.isLeader()) await reportValidity(transport, set, signal);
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
  leadership.onChange(() => {
    for (const name of probeSets.names()) queue.add(name);
  });
  return queue;
}
