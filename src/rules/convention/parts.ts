import { isRecord, stringAt } from '../../api/json.js';
import type { KubeObject } from '../../api/object.js';
import { conditionSignals, isVouchedFor } from './conditions.js';
import { fieldSignals, isNotThePresent } from './fields.js';
import { replicaSignals, replicasOf } from './replicas.js';
import { isSilent, withSense, type Sense, type Signal } from './signal.js';

/** A mapping inside a status, such as a listener or a component. */
interface Part {
  path: string;
  value: Record<string, unknown>;
}

const DEPTH = 3;

/** Paths under a field such as `modelStatus`, which reports on the object and not on a step that it retried. */
const REPORT = /^(?!last)\w*(?:[sS]tatus|[sS]tate|[hH]ealth)\b/;

/** One part cannot speak for the whole object. */
const DEMOTED: Partial<Record<Sense, Sense>> = { reconciling: 'working', resting: 'good' };

function childrenOf({ path, value }: Part): Part[] {
  return Object.entries(value).flatMap(([key, child]): Part[] => {
    if (/conditions$/i.test(key) || isNotThePresent(key)) return [];
    const at = path ? `${path}.${key}` : key;
    if (!Array.isArray(child)) return isRecord(child) ? [{ path: at, value: child }] : [];
    // Named, not numbered, so that a reordered list gives the same message.
    return child
      .filter(isRecord)
      .map((item) => ({ path: `${at}[${stringAt(item, 'name') ?? ''}]`, value: item }));
  });
}

function descendantsOf(part: Part, depth: number): Part[] {
  return depth === 0 ? [] : childrenOf(part).flatMap((child) => [child, ...descendantsOf(child, depth - 1)]);
}

function signalsOf(object: KubeObject, { path, value }: Part, whole: readonly Signal[]): Signal[] {
  const conditions = conditionSignals(object, value);
  const fields = fieldSignals(object.kind, value);
  if (isSilent(whole)) return [...conditions, ...fields, ...replicaSignals(replicasOf(undefined, value))];
  const health = withSense(fieldSignals(object.kind, { health: value.health }), 'failed', 'impaired');
  const unexplained =
    withSense(whole, 'unready').length > 0 && withSense(whole, 'working', 'resting').length === 0;
  const failures = unexplained || REPORT.test(path) ? withSense(fields, 'failed') : [];
  return [...conditions, ...health, ...failures];
}

/**
 * What the mappings nested in a status add to what its top level says of the `whole`. They are heard in full when
 * that is silent, may explain why it is not ready, and count only for failures when a summary vouches for it.
 */
export function partSignals(
  object: KubeObject,
  status: Record<string, unknown>,
  whole: readonly Signal[],
): Signal[] {
  const signals = descendantsOf({ path: '', value: status }, DEPTH).flatMap((part) =>
    signalsOf(object, part, whole).map(({ sense, message }) => ({
      sense: DEMOTED[sense] ?? sense,
      message: `${part.path}: ${message}`,
    })),
  );
  return isVouchedFor(status) ? withSense(signals, 'halted', 'failed', 'impaired') : signals;
}
