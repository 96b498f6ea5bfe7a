import type { V2HorizontalPodAutoscaler } from '@kubernetes/client-node';
import { parseJson } from '../../api/json.js';
import { conditionsOf, isStale, type Condition } from '../conditions.js';
import { PASS, type Result } from '../result.js';
import { resultOf, staleResult } from './results.js';
import type { Typed } from '../typed.js';

type Autoscaler = Typed<V2HorizontalPodAutoscaler>;

const ESSENTIAL = new Set(['AbleToScale', 'ScalingActive']);
/** The target was scaled to zero on purpose, or was scaled a moment ago. */
const ROUTINE = /^(ScalingDisabled|Backoff)/;

/** `autoscaling/v1` has no field for conditions, and carries them in an annotation. */
function conditionsOfAutoscaler({ metadata, status }: Autoscaler): Condition[] {
  const annotation = metadata.annotations?.['autoscaling.alpha.kubernetes.io/conditions'];
  const conditions = annotation && parseJson(annotation);
  return conditionsOf(conditions ? { conditions } : status);
}

/** At worst Impaired, since the target keeps serving at its present size. */
export function autoscalerRule(autoscaler: Autoscaler): Result {
  if (isStale(autoscaler)) return staleResult(autoscaler);
  const conditions = conditionsOfAutoscaler(autoscaler);
  const problem = conditions.find(
    ({ type, status, reason }) => ESSENTIAL.has(type) && status === 'False' && !ROUTINE.test(reason),
  );
  // The message names whichever pod lacked a metric this time.
  if (problem) {
    const message = problem.message.replace(/ of Pod \S+/, '');
    return resultOf(autoscaler, 'Impaired', { ...problem, message });
  }
  const observed = conditions.length > 0 || (autoscaler.status?.currentReplicas ?? 0) > 0;
  return observed ? PASS : resultOf(autoscaler, 'Awaiting', 'has no status yet');
}
