import type { KubeObject } from '../../api/object.js';
import { changedAtOf, conditionsOf, describeCondition, isStale, type Condition } from '../conditions.js';
import type { Outcome, Result } from '../result.js';
import { resultOf, staleResult, worstResult } from './results.js';

const GOOD_WHEN_TRUE = new Set(['Accepted', 'Programmed', 'ResolvedRefs']);
const OUTCOME_WHEN_TRUE = new Map<string, Outcome>([
  ['Conflicted', 'Failed'],
  ['PartiallyInvalid', 'Impaired'],
]);
const PENDING_REASONS = new Set(['Pending', 'Waiting', 'NotReconciled']);
const UNPROGRAMMABLE_REASONS = new Set(['Invalid', 'AddressNotUsable']);

function outcomeOf({ type, status, reason, observedGeneration }: Condition): Outcome {
  if (status === 'True') return OUTCOME_WHEN_TRUE.get(type) ?? 'Pass';
  if (!GOOD_WHEN_TRUE.has(type)) return 'Pass';
  // The CRDs default these to Unknown, with no generation, until a controller takes the object up.
  if (status === 'Unknown') return observedGeneration ? 'Working' : 'Awaiting';
  if (PENDING_REASONS.has(reason)) return 'Working';
  if (type !== 'Programmed' || UNPROGRAMMABLE_REASONS.has(reason)) return 'Failed';
  return reason === 'AddressNotAssigned' ? 'Awaiting' : 'NotReady';
}

/** The conditions that the Gateway API itself defines. Implementations add others, of either polarity. */
export function standardConditions(holder: unknown): Condition[] {
  return conditionsOf(holder).filter(({ type }) => GOOD_WHEN_TRUE.has(type) || OUTCOME_WHEN_TRUE.has(type));
}

/** Judges the conditions of a status, or of the `part` of it (a listener, a parent) that `holder` is. */
export function gatewayConditionsResult(object: KubeObject, holder: unknown, part?: string): Result {
  const conditions = standardConditions(holder);
  const prefix = part ? `${part}: ` : '';
  if (conditions.length === 0) return resultOf(object, 'Awaiting', `${prefix}has no status yet`);
  const changedAt = changedAtOf(object, conditions);
  return worstResult(
    conditions.flatMap((condition) => {
      if (isStale(object, condition)) return staleResult(object);
      const outcome = outcomeOf(condition);
      return outcome === 'Pass' ? [] : { outcome, message: prefix + describeCondition(condition), changedAt };
    }),
  );
}
