import { hashOf } from '../../api/hash.js';
import { field, numberAt } from '../../api/json.js';
import type { KubeObject } from '../../api/object.js';
import { isFailing } from '../cause/containers.js';
import { findPods } from '../cause/ownership.js';
import { changedAtWith, explainPods, hasFinished, isActive } from '../cause/pod.js';
import { quotaCause } from '../cause/quota.js';
import { changedAtOf, conditionIf, describeCondition, isStale, type Condition } from '../conditions.js';
import { PASS, type Context, type Replicas, type Result } from '../result.js';
import { staleResult } from './results.js';

/** What differs between the kinds that keep pods running. */
export interface Rollout {
  replicas: Replicas;
  maxUnavailable: number;
  outdated: boolean;
  mayStop: boolean;
  rolledOut?: boolean;
  /** Its strategy has no more pods to replace for now. */
  settled: boolean;
  failure?: Condition;
  /** It has fewer pods than it wants, and no condition in which to say that they were refused. */
  lacksPods?: boolean;
  /** By default, a pod names the workload as its owner. */
  owns?: (pod: KubeObject) => boolean;
  /** Those of its pods that are known to be of the current template. Asked only if some pod is failing. */
  currentPods: (pods: KubeObject[]) => KubeObject[];
}

export function desiredOf(object: KubeObject): number {
  return Math.max(0, numberAt(object.spec, 'replicas') ?? 1);
}

/** A count, or a percentage of `total` that is not yet rounded. */
export function amountOf(holder: unknown, name: string, total: number): number | undefined {
  const amount = field(holder, name);
  if (typeof amount !== 'string' || !/^\d{1,9}%$/.test(amount)) return numberAt(holder, name);
  return (Number.parseInt(amount) * total) / 100;
}

/** Until its controller first writes to it, a status holds only zeros, which are defaults and not findings. */
function isUnobserved(object: KubeObject, { available }: Replicas): boolean {
  return !numberAt(object.status, 'observedGeneration') && available === 0;
}

function describeShortfall(object: KubeObject, { replicas, outdated, settled }: Rollout): string {
  const { desired, updated, available } = replicas;
  const counts = `${available}/${desired} available`;
  if (conditionIf(object.status, 'Available', 'False')) return `Available=False (${counts})`;
  const progress = `${updated}/${desired} updated, ${counts}`;
  if (outdated && !settled) return `rolling out (${progress})`;
  // A StatefulSet counts a terminating pod as available for a moment, but no longer as updated.
  return available >= desired ? progress : counts;
}

function inspectPods(
  object: KubeObject,
  context: Context,
  rollout: Rollout,
): Pick<Result, 'cause' | 'changedAt'> & { podsFailing: boolean } {
  // Evicted pods linger, finished, long after they were replaced.
  const pods = findPods(object, context, rollout.owns)?.filter((pod) => !hasFinished(pod));
  if (!pods) {
    // Only this condition dates a shortfall. The object's age would put a routine restart past its deadline.
    const dated = conditionIf(object.status, 'Available', 'False');
    return { podsFailing: false, changedAt: dated && changedAtOf(object) };
  }
  const active = pods.filter(isActive);
  const current = active.some(isFailing) ? rollout.currentPods(active) : active;
  return {
    podsFailing: current.some(isFailing),
    changedAt: changedAtWith(object, pods),
    cause:
      explainPods(current, context) ??
      explainPods(pods, context) ??
      (rollout.lacksPods ? quotaCause(object, context) : undefined),
  };
}

/** Whether a shortfall is an outage or a rollout takes history, so it is left to `health/` as `NotReady`. */
export function judgeWorkload(object: KubeObject, context: Context, rollout: Rollout): Result {
  const { replicas, maxUnavailable, outdated, mayStop, rolledOut = false, settled, failure } = rollout;
  const { desired, available } = replicas;
  const workload = {
    template: hashOf(field(object.spec, 'template')),
    minAvailable: Math.min(desired, Math.max(1, desired - maxUnavailable)),
    outdated,
    mayStop,
    rolledOut,
    podsFailing: false,
  };
  if (isStale(object) || isUnobserved(object, replicas))
    return { ...staleResult(object), replicas, workload };
  if (!failure && settled && available >= desired) return { ...PASS, replicas, workload };

  const { podsFailing, ...findings } = inspectPods(object, context, rollout);
  return {
    outcome: failure ? 'Failed' : 'NotReady',
    message: failure ? describeCondition(failure) : describeShortfall(object, rollout),
    ...findings,
    replicas,
    workload: { ...workload, podsFailing },
  };
}
