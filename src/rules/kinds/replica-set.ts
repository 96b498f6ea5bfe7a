import type { V1ReplicaSet } from '@kubernetes/client-node';
import { runsImagesOf } from '../cause/ownership.js';
import { conditionIf } from '../conditions.js';
import type { Context, Result } from '../result.js';
import { workloadResult } from './workload.js';
import type { Typed } from '../typed.js';

/** Also for ReplicationControllers. Neither has a strategy, nor replaces pods when its template changes. */
export function replicaSetRule(set: Typed<V1ReplicaSet>, context: Context): Result {
  const desired = set.spec?.replicas ?? 1;
  return workloadResult(set, context, {
    replicas: { desired, updated: set.status?.replicas ?? 0, available: set.status?.availableReplicas ?? 0 },
    maxUnavailable: Math.max(1, Math.floor(desired / 4)),
    outdated: false,
    mayStop: false,
    settled: true,
    failure: conditionIf(set.status, 'ReplicaFailure', 'True'),
    currentPods: (pods) => pods.filter((pod) => runsImagesOf(set, pod)),
  });
}
