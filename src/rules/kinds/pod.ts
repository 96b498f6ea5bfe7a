import { numberAt, recordsAt, stringAt } from '../../api/json.js';
import type { KubeObject } from '../../api/object.js';
import { isFailing } from '../cause/containers.js';
import { explainPods, isReady } from '../cause/pod.js';
import { findCondition, isStale } from '../conditions.js';
import { phaseOf } from '../fields.js';
import { PASS, type Context, type Outcome, type Result } from '../result.js';
import { resultOf, staleResult } from './results.js';

/** A pod that runs to completion stops being ready when its first container is done, before its phase changes. */
function isFinishing(pod: KubeObject): boolean {
  if ((stringAt(pod.spec, 'restartPolicy') ?? 'Always') === 'Always') return false;
  return (
    findCondition(pod.status, 'Ready')?.reason === 'PodCompleted' ||
    recordsAt(pod.status, 'containerStatuses').some(
      (status) => numberAt(status, 'state', 'terminated', 'exitCode') === 0,
    )
  );
}

export function podRule(pod: KubeObject, context: Context): Result {
  const explained = (outcome: Outcome, message: string): Result => ({
    ...resultOf(pod, outcome, message),
    cause: explainPods([pod], context),
  });
  const phase = phaseOf(pod) ?? 'Pending';
  if (phase === 'Succeeded') return PASS;
  if (phase === 'Failed') return explained('Failed', 'phase is Failed');
  if (isStale(pod)) return staleResult(pod);
  if (isReady(pod)) return PASS;

  const message = phase === 'Running' ? 'is running but not ready' : `phase is ${phase}`;
  if (isFailing(pod)) return explained('Failed', message);
  return isFinishing(pod) ? resultOf(pod, 'Working', 'is finishing') : explained('NotReady', message);
}
