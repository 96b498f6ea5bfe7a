import type { KubeObject } from '../../../src/api/object.js';
import type { ProbeSpec } from '../../../src/api/types.js';
import { compileProbe } from '../../../src/probes/compile.js';
import type { Context } from '../../../src/rules/result.js';

export const NOW = Date.parse('2030-01-01T12:00:00Z');

export function contextWith(objects: KubeObject[] = []): Context {
  return {
    now: () => NOW,
    objects: () => objects,
    find: () => [],
    hasPassed: (time) => time <= NOW,
    pods: () => [],
    definitionOf: () => [],
    needsPodCheck: () => false,
    complete: true,
  };
}

export function widget(fields: object = {}, metadata: object = {}): KubeObject {
  return { apiVersion: 'example.com/v1', kind: 'Widget', metadata: { name: 'w', ...metadata }, ...fields };
}

export function probeOf(spec: Partial<ProbeSpec>) {
  return compileProbe({ name: 'p', ...spec });
}

export function runProbe(spec: Partial<ProbeSpec>, fields: object = {}, objects: KubeObject[] = []) {
  return probeOf(spec).run(widget(fields), contextWith(objects));
}
