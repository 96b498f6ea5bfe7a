import { isDeepStrictEqual } from 'node:util';
import { matchesLabels } from '../api/labels.js';
import { CONTROLLER_NAME, PROBE_SETS } from '../api/names.js';
import type { KubeObject } from '../api/object.js';
import { compareText, plural } from '../api/text.js';
import type { ProbeSet } from '../api/types.js';
import { mergeConditions, type Statement } from '../health/conditions.js';
import { ignoreNotFound } from '../kube/errors.js';
import { MERGE_PATCH, pathOf } from '../kube/resource.js';
import type { Transport } from '../kube/transport.js';
import { compileProbe, type Probe } from '../probes/compile.js';
import type { Bundle } from './bundles.js';

export interface CompiledProbeSet extends ProbeSet {
  /** Named `SET/PROBE`, so that a finding says where its probe is written. */
  probes: readonly Probe[];
}

export function toProbeSet(object: KubeObject, before: CompiledProbeSet | undefined): CompiledProbeSet {
  const set = object as ProbeSet;
  const { name, uid, generation } = set.metadata;
  const unchanged = before && before.metadata.uid === uid && before.metadata.generation === generation;
  const probes = unchanged
    ? before.probes
    : set.spec.probes.map((probe) => compileProbe({ ...probe, name: `${name}/${probe.name}` }));
  return { ...set, probes };
}

export function probesSelecting(sets: Iterable<CompiledProbeSet>, bundle: Bundle): Probe[] {
  return [...sets]
    .filter(({ spec }) => matchesLabels(spec.bundleSelector, bundle.metadata.labels))
    .sort((a, b) => compareText(a.metadata.name, b.metadata.name))
    .flatMap(({ probes }) => probes);
}

function validity(probes: readonly Probe[]): Statement {
  const problems = probes.flatMap(({ spec, error }) => (error ? `probe "${spec.name}": ${error}` : []));
  return problems.length > 0
    ? { status: 'False', reason: 'InvalidProbe', message: problems.join('; ') }
    : { status: 'True', reason: 'Valid', message: `${plural(probes.length, 'probe')} compiled` };
}

export async function reportValidity(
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
