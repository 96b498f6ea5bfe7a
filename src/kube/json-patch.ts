import { isDeepStrictEqual } from 'node:util';
import { field, isRecord } from '../api/json.js';

/** A list with more changes than this is sent whole. The API server refuses a patch of over 10,000 operations. */
const MOST_LIST_OPERATIONS = 500;

export type Operation =
  { op: 'add' | 'replace'; path: string; value: unknown } | { op: 'remove'; path: string };

/**
 * The JSON patch (RFC 6902) that turns one value of a mapping's field into another. Unlike a merge patch, it can change
 * one item of a long list. A field that is undefined counts as absent, as it does in JSON.
 */
export function jsonPatch(from: unknown, to: unknown, path: string): Operation[] {
  if (from === to) return [];
  if (to === undefined) return [{ op: 'remove', path }];
  if (Array.isArray(from) && Array.isArray(to)) return listPatch(from, to, path);
  // For a field, `add` replaces whatever is there.
  if (!isRecord(from) || !isRecord(to)) return [{ op: 'add', path, value: to }];
  return [...new Set([...Object.keys(from), ...Object.keys(to)])].flatMap((key) =>
    jsonPatch(field(from, key), field(to, key), `${path}/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`),
  );
}

/** Finds the items that were changed, added or removed in one pass. It is always right, though not always shortest. */
function listPatch(from: readonly unknown[], to: readonly unknown[], list: string): Operation[] {
  const same = (i: number, j: number): boolean => from[i] === to[j] || isDeepStrictEqual(from[i], to[j]);
  let [fromEnd, toEnd] = [from.length, to.length];
  while (fromEnd > 0 && toEnd > 0 && same(fromEnd - 1, toEnd - 1))
    [fromEnd, toEnd] = [fromEnd - 1, toEnd - 1];

  const operations: Operation[] = [];
  // The first `j` items are already those of `to`, and the rest are those of `from` from `i` on.
  for (let i = 0, j = 0; i < fromEnd || j < toEnd;) {
    const path = `${list}/${j}`;
    if (i < fromEnd && j < toEnd && same(i, j)) {
      i++;
      j++;
    } else if (j === toEnd || (i + 1 < fromEnd && same(i + 1, j))) {
      operations.push({ op: 'remove', path });
      i++;
    } else if (i === fromEnd || (j + 1 < toEnd && same(i, j + 1))) {
      operations.push({ op: 'add', path, value: to[j++] });
    } else {
      operations.push({ op: 'replace', path, value: to[j++] });
      i++;
    }
  }
  const tooMany = operations.length > Math.min(to.length, MOST_LIST_OPERATIONS);
  return tooMany ? [{ op: 'add', path: list, value: to }] : operations;
}
