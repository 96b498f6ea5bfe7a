import { parseJson, stringAt } from '../../api/json.js';
import type { KubeObject } from '../../api/object.js';
import { conditionsOf, isStale, type Condition } from '../conditions.js';
import { countOf } from '../fields.js';
import { PASS, type Result } from '../result.js';
import { resultOf, staleResult } from './results.js';

const ESSENTIAL = new Set(['AbleToScale', 'ScalingActive']);
/** The target was scaled to zero on purpose, or was scaled a moment ago. */
const ROUTINE = /^(ScalingDisabled|Backoff)/;

/** `autoscaling/v1` has no field for conditions, and carries them in an annotation. */
function conditionsOfAutoscaler({ metadata, status }: KubeObject): Condition[] {
  const annotation = stringAt(metadata, 'annotations', 'autoscaling.alpha.kubernetes.io/conditions');
  const conditions = annotation && parseJson(annotation);
  return conditionsOf(conditions ? { conditions } : status);
}

/** At worst Impaired, since the target keeps serving at its present size. */
export function autoscalerRule(autoscaler: KubeObject): Result {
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
  const observed = conditions.length > 0 || countOf(autoscaler, 'currentReplicas') > 0;
  return observed ? PASS : resultOf(autoscaler, 'Awaiting', 'has no status yet');
}
