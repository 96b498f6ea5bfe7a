import type { KubeObject } from '../../api/object.js';
import { runsImagesOf } from '../cause/ownership.js';
import { conditionIf } from '../conditions.js';
import { countOf } from '../fields.js';
import type { Context, Result } from '../result.js';
import { desiredOf, judgeWorkload } from './workload.js';

/** Also for ReplicationControllers. Neither has a strategy, nor replaces pods when its template changes. */
export function replicaSetRule(set: KubeObject, context: Context): Result {
  const desired = desiredOf(set);
  return judgeWorkload(set, context, {
    replicas: { desired, updated: countOf(set, 'replicas'), available: countOf(set, 'availableReplicas') },
    maxUnavailable: Math.max(1, Math.floor(desired / 4)),
    outdated: false,
    mayStop: false,
    settled: true,
    failure: conditionIf(set.status, 'ReplicaFailure', 'True'),
    currentPods: (pods) => pods.filter((pod) => runsImagesOf(set, pod)),
  });
}
