import type { KubeObject } from '../../api/object.js';
import { conditionIf, isStale } from '../conditions.js';
import { countOf } from '../fields.js';
import { PASS, type Result } from '../result.js';
import { resultOf, staleResult } from './results.js';

/** A budget that allows no disruption just now is doing its job; one that is already overdrawn is not. */
export function disruptionBudgetRule(budget: KubeObject): Result {
  // A failed sync leaves `observedGeneration` behind for as long as it keeps failing.
  const blocked = conditionIf(budget.status, 'DisruptionAllowed', 'False');
  if (blocked?.reason === 'SyncFailed') return resultOf(budget, 'Impaired', blocked);
  if (isStale(budget)) return staleResult(budget);

  const healthy = countOf(budget, 'currentHealthy');
  const required = countOf(budget, 'desiredHealthy');
  if (healthy >= required || countOf(budget, 'expectedPods') === 0) return PASS;
  return resultOf(budget, 'Impaired', `${healthy}/${required} required pods are healthy`);
}
