import { createHash } from 'node:crypto';
import { isRecord } from './json.js';
import { compareText } from './text.js';

function sortKeys(_key: string, value: unknown): unknown {
  if (!isRecord(value)) return value;
  const keys = Object.keys(value);
  if (keys.every((key, index) => index === 0 || compareText(keys[index - 1] ?? '', key) < 0)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => compareText(a, b)));
}

/** A short hash of a JSON value, blind to the order of keys. Statuses store these, so it must never change. */
export function hashOf(value: unknown): string {
  return createHash('sha256')
    .update(JSON.stringify(value ?? null, sortKeys))
    .digest('hex')
    .slice(0, 10);
}
