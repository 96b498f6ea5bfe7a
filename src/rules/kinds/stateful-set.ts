import type { V1StatefulSet } from '@kubernetes/client-node';
import type { Context, Result } from '../result.js';
import { amountOf, toleratedLoss, workloadResult } from './workload.js';
import type { Typed } from '../typed.js';

type StatefulSet = Typed<V1StatefulSet>;

/** A terminating pod counts in `replicas` but under neither revision, so the counts alone would mislead. */
function hasOutdatedPods(set: StatefulSet, partition: number): boolean {
  if (set.status?.currentRevision === set.status?.updateRevision) return false;
  if (partition > 0) return (set.status?.currentReplicas ?? 0) > partition;
  return (set.status?.replicas ?? 0) > (set.status?.updatedReplicas ?? 0);
}

/** A StatefulSet has no conditions and no deadline: its rollout simply halts at a pod that never gets ready. */
export function statefulSetRule(set: StatefulSet, context: Context): Result {
  const desired = set.spec?.replicas ?? 1;
  const updated = set.status?.updatedReplicas ?? 0;
  const available = set.status?.availableReplicas ?? set.status?.readyReplicas ?? 0;
  const onDelete = set.spec?.updateStrategy?.type === 'OnDelete';
  const rolling = set.spec?.updateStrategy?.rollingUpdate;
  const partition = rolling?.partition ?? 0;
  const maxUnavailable = Math.max(1, Math.floor(amountOf(rolling?.maxUnavailable, desired) ?? 1));
  const revision = set.status?.updateRevision;

  return workloadResult(set, context, {
    replicas: { desired, updated, available },
    maxUnavailable: toleratedLoss(desired, maxUnavailable),
    outdated: hasOutdatedPods(set, partition),
    mayStop: onDelete || (partition === 0 && maxUnavailable >= desired),
    upToDate: updated >= desired && set.status?.currentRevision === revision,
    settled: onDelete || updated >= desired - partition,
    lacksPods: (set.status?.replicas ?? 0) < desired,
    currentPods: (pods) =>
      pods.filter((pod) => pod.metadata.labels?.['controller-revision-hash'] === revision),
  });
}
