import type { V1PodDisruptionBudget } from '@kubernetes/client-node';
import { conditionIf, isStale } from '../conditions.js';
import { PASS, type Result } from '../result.js';
import { resultOf, staleResult } from './results.js';
import type { Typed } from '../typed.js';

/** A budget that allows no disruption just now is doing its job; one that is already overdrawn is not. */
export function disruptionBudgetRule(budget: Typed<V1PodDisruptionBudget>): Result {
  // A failed sync leaves `observedGeneration` behind for as long as it keeps failing.
  const blocked = conditionIf(budget.status, 'DisruptionAllowed', 'False');
  if (blocked?.reason === 'SyncFailed') return resultOf(budget, 'Impaired', blocked);
  if (isStale(budget)) return staleResult(budget);

  const healthy = budget.status?.currentHealthy ?? 0;
  const required = budget.status?.desiredHealthy ?? 0;
  if (healthy >= required || (budget.status?.expectedPods ?? 0) === 0) return PASS;
  return resultOf(budget, 'Impaired', `${healthy}/${required} required pods are healthy`);
}
