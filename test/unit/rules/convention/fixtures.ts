import type { KubeObject } from '../../../../src/api/object.js';
import { conventionRule } from '../../../../src/rules/convention/index.js';
import type { Context } from '../../../../src/rules/result.js';

export const NOW = Date.parse('2025-03-10T12:00:00Z');

export const minutesAgo = (minutes: number) => new Date(NOW - minutes * 60_000).toISOString();

/** Reads `Type=Status/Reason: message`; the reason and the message are optional. */
export function condition(text: string, more: object = {}) {
  const [, type, status, reason, message] = /^([^=]+)=(\w+)(?:\/(\w+))?(?:: (.*))?$/.exec(text) ?? [];
  return { type, status, reason, message, ...more };
}

export const conditions = (...texts: string[]) => ({ conditions: texts.map((text) => condition(text)) });

export function widget(status: unknown, more: Partial<KubeObject> = {}): KubeObject {
  const metadata = { name: 'sample', generation: 2, creationTimestamp: '2025-03-01T00:00:00Z' };
  return { apiVersion: 'example.com/v1', kind: 'Widget', metadata, status, ...more };
}

export function judge(object: KubeObject, context: Partial<Context> = {}) {
  return conventionRule(object, {
    now: () => NOW,
    hasPassed: (time) => time <= NOW,
    pods: () => [],
    definitionOf: () => [],
    objects: () => [],
    find: () => [],
    complete: false,
    ...context,
  });
}
