import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '../api/json.js';

/** The JSON merge patch (RFC 7386) that turns one value into another. Neither may hold a null. */
export function mergePatch(from: unknown, to: unknown): unknown {
  if (!isRecord(from) || !isRecord(to)) return to ?? null;
  const changed = [...new Set([...Object.keys(from), ...Object.keys(to)])].filter(
    (key) => !isDeepStrictEqual(from[key], to[key]),
  );
  return Object.fromEntries(changed.map((key) => [key, mergePatch(from[key], to[key])]));
}
