import type { V1DaemonSet, V1RollingUpdateDaemonSet } from '@kubernetes/client-node';
import { runsImagesOf } from '../cause/ownership.js';
import type { Context, Result } from '../result.js';
import { amountOf, toleratedLoss, workloadResult } from './workload.js';
import type { Pod, Typed } from '../typed.js';

type DaemonSet = Typed<V1DaemonSet>;

/** Unlike a Deployment's, it rounds up. It may be zero only if the rollout surges. */
function maxUnavailableOf(rolling: V1RollingUpdateDaemonSet | undefined, desired: number): number {
  const surges = (amountOf(rolling?.maxSurge, desired) ?? 0) > 0;
  return Math.max(surges ? 0 : 1, Math.ceil(amountOf(rolling?.maxUnavailable, desired) ?? 1));
}

/** The API server counts a DaemonSet's templates in an annotation, and each pod is labelled with its count. */
function isCurrent(set: DaemonSet, pod: Pod): boolean {
  const current = set.metadata.annotations?.['deprecated.daemonset.template.generation'];
  const own = pod.metadata.labels?.['pod-template-generation'];
  return current && own ? current === own : runsImagesOf(set, pod);
}

export function daemonSetRule(set: DaemonSet, context: Context): Result {
  const desired = set.status?.desiredNumberScheduled ?? 0;
  const scheduled = set.status?.currentNumberScheduled ?? 0;
  const updated = set.status?.updatedNumberScheduled ?? 0;
  const onDelete = set.spec?.updateStrategy?.type === 'OnDelete';
  const maxUnavailable = maxUnavailableOf(set.spec?.updateStrategy?.rollingUpdate, desired);

  return workloadResult(set, context, {
    replicas: { desired, updated, available: set.status?.numberAvailable ?? 0 },
    maxUnavailable: toleratedLoss(desired, maxUnavailable),
    outdated: scheduled > updated,
    mayStop: onDelete || maxUnavailable >= desired,
    upToDate: updated >= desired,
    settled: onDelete || updated >= desired,
    lacksPods: scheduled < desired,
    currentPods: (pods) => pods.filter((pod) => isCurrent(set, pod)),
  });
}
