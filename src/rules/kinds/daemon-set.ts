import { field, stringAt } from '../../api/json.js';
import type { KubeObject } from '../../api/object.js';
import { runsImagesOf } from '../cause/ownership.js';
import { countOf } from '../fields.js';
import type { Context, Result } from '../result.js';
import { amountOf, judgeWorkload } from './workload.js';

/** Unlike a Deployment's, it rounds up. It may be zero only if the rollout surges. */
function maxUnavailableOf(rolling: unknown, desired: number): number {
  const surges = (amountOf(rolling, 'maxSurge', desired) ?? 0) > 0;
  return Math.max(surges ? 0 : 1, Math.ceil(amountOf(rolling, 'maxUnavailable', desired) ?? 1));
}

/** The API server counts a DaemonSet's templates in an annotation, and each pod is labelled with its count. */
function isCurrent(set: KubeObject, pod: KubeObject): boolean {
  const current = stringAt(set.metadata, 'annotations', 'deprecated.daemonset.template.generation');
  const own = stringAt(pod.metadata, 'labels', 'pod-template-generation');
  return current && own ? current === own : runsImagesOf(set, pod);
}

export function daemonSetRule(set: KubeObject, context: Context): Result {
  const desired = countOf(set, 'desiredNumberScheduled');
  const scheduled = countOf(set, 'currentNumberScheduled');
  const updated = countOf(set, 'updatedNumberScheduled');
  const onDelete = stringAt(set.spec, 'updateStrategy', 'type') === 'OnDelete';
  const maxUnavailable = maxUnavailableOf(field(set.spec, 'updateStrategy', 'rollingUpdate'), desired);

  return judgeWorkload(set, context, {
    replicas: { desired, updated, available: countOf(set, 'numberAvailable') },
    maxUnavailable,
    outdated: scheduled > updated,
    mayStop: onDelete || maxUnavailable >= desired,
    settled: onDelete || updated >= desired,
    lacksPods: scheduled < desired,
    currentPods: (pods) => pods.filter((pod) => isCurrent(set, pod)),
  });
}
