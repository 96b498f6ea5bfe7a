import { field, numberAt, stringAt } from '../../api/json.js';
import type { KubeObject } from '../../api/object.js';
import { countOf } from '../fields.js';
import type { Context, Result } from '../result.js';
import { amountOf, desiredOf, judgeWorkload } from './workload.js';

/** A terminating pod counts in `replicas` but under neither revision, so the counts alone would mislead. */
function hasOutdatedPods(set: KubeObject, partition: number): boolean {
  if (stringAt(set.status, 'currentRevision') === stringAt(set.status, 'updateRevision')) return false;
  if (partition > 0) return countOf(set, 'currentReplicas') > partition;
  return countOf(set, 'replicas') > countOf(set, 'updatedReplicas');
}

/** A StatefulSet has no conditions and no deadline: its rollout simply halts at a pod that never gets ready. */
export function statefulSetRule(set: KubeObject, context: Context): Result {
  const desired = desiredOf(set);
  const updated = countOf(set, 'updatedReplicas');
  const available = numberAt(set.status, 'availableReplicas') ?? countOf(set, 'readyReplicas');
  const onDelete = stringAt(set.spec, 'updateStrategy', 'type') === 'OnDelete';
  const rolling = field(set.spec, 'updateStrategy', 'rollingUpdate');
  const partition = numberAt(rolling, 'partition') ?? 0;
  const maxUnavailable = Math.max(1, Math.floor(amountOf(rolling, 'maxUnavailable', desired) ?? 1));
  const revision = stringAt(set.status, 'updateRevision');

  return judgeWorkload(set, context, {
    replicas: { desired, updated, available },
    maxUnavailable,
    outdated: hasOutdatedPods(set, partition),
    mayStop: onDelete || (partition === 0 && maxUnavailable >= desired),
    settled: onDelete || updated >= desired - partition,
    lacksPods: countOf(set, 'replicas') < desired,
    currentPods: (pods) =>
      pods.filter((pod) => stringAt(pod.metadata, 'labels', 'controller-revision-hash') === revision),
  });
}
