import { field, numberAt } from '../../api/json.js';
import type { KubeObject } from '../../api/object.js';
import { isFailing } from '../cause/containers.js';
import { findPods } from '../cause/ownership.js';
import { changedAtWith, explainPods, isActive } from '../cause/pod.js';
import { quotaCause } from '../cause/quota.js';
import { conditionIf, type Condition } from '../conditions.js';
import { countOf } from '../fields.js';
import { PASS, type Context, type Result } from '../result.js';
import { resultOf } from './results.js';

/** `FailureTarget` and `SuccessCriteriaMet` seal a Job's fate while its last pods terminate. */
export function failureOfJob({ status }: KubeObject): Condition | undefined {
  return conditionIf(status, 'Failed', 'True') ?? conditionIf(status, 'FailureTarget', 'True');
}

export function hasSucceeded({ status }: KubeObject): boolean {
  return ['Complete', 'SuccessCriteriaMet'].some((type) => conditionIf(status, type, 'True'));
}

export function jobRule(job: KubeObject, context: Context): Result {
  const failure = failureOfJob(job);
  if (!failure && (hasSucceeded(job) || field(job.spec, 'suspend') === true)) return PASS;

  const pods = findPods(job, context);
  const cause = explainPods(pods ?? [], context);
  if (failure) return { ...resultOf(job, 'Failed', failure), cause };

  const desired = numberAt(job.spec, 'completions') ?? 1;
  const succeeded = countOf(job, 'succeeded');
  const lacksPods = pods?.length === 0 && countOf(job, 'active') === 0;
  return {
    // A pod that cannot pull its image never counts against `backoffLimit`, so the Job would wait for ever.
    outcome: pods?.filter(isActive).some(isFailing) ? 'Failed' : 'Working',
    message: `has not finished (${succeeded}/${desired} completions)`,
    cause: lacksPods ? quotaCause(job, context) : cause,
    changedAt: pods && changedAtWith(job, pods),
    replicas: { desired, updated: succeeded, available: succeeded },
  };
}
