import { isRecord, stringAt } from '../../api/json.js';
import { NOT_THE_PRESENT } from './fields.js';
import { wordsOf } from './vocabulary.js';

/** A mapping inside a status, such as a listener or a component. */
export interface Part {
  path: string;
  value: Record<string, unknown>;
}

const DEPTH = 3;

function childrenOf({ path, value }: Part): Part[] {
  return Object.entries(value).flatMap(([key, child]): Part[] => {
    const name = wordsOf(key);
    if (name.endsWith('conditions') || name.startsWith('last ') || NOT_THE_PRESENT.test(name)) return [];
    const at = path ? `${path}.${key}` : key;
    if (!Array.isArray(child)) return isRecord(child) ? [{ path: at, value: child }] : [];
    // Named, not numbered, so that a reordered list gives the same message.
    return child
      .filter(isRecord)
      .map((item) => ({ path: `${at}[${stringAt(item, 'name') ?? ''}]`, value: item }));
  });
}

/** The mappings nested in a status, but for those that record the past. */
export function partsOf(status: Record<string, unknown>): Part[] {
  const levels = [childrenOf({ path: '', value: status })];
  while (levels.length < DEPTH) levels.push(levels.at(-1)?.flatMap(childrenOf) ?? []);
  return levels.flat();
}
