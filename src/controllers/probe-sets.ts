import { matchesLabels } from '../api/labels.js';
import type { KubeObject } from '../api/object.js';
import { compareText } from '../api/text.js';
import type { ProbeSet } from '../api/types.js';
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
