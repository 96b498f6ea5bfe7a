import { numberAt } from '../../api/json.js';
import type { KubeObject } from '../../api/object.js';
import type { Replicas } from '../result.js';
import type { Signal } from './signal.js';

function firstCount(holder: unknown, ...names: string[]): number | undefined {
  return names.map((name) => numberAt(holder, name)).find((count) => count !== undefined);
}

/** Counts under the names that Kubernetes' own workloads use, if the status tells how many are ready. */
export function replicasOf({ spec, status }: KubeObject): Replicas | undefined {
  const desired =
    firstCount(status, 'desiredNumberScheduled', 'desiredReplicas') ??
    firstCount(spec, 'replicas', 'instances') ??
    firstCount(status, 'replicas');
  const updated = firstCount(status, 'updatedReplicas', 'updatedNumberScheduled');
  const ready = firstCount(
    status,
    'availableReplicas',
    'readyReplicas',
    'readyInstances',
    'numberAvailable',
    'numberReady',
  );
  // Go omits a zero, but a lone `replicas` may be there only for the scale subresource.
  const counted = (ready ?? updated ?? firstCount(status, 'unavailableReplicas')) !== undefined;
  if (desired === undefined || !counted) return undefined;
  return { desired, updated: updated ?? desired, available: ready ?? 0 };
}

/** Pausing excuses the rollout, not lost pods. */
export function replicaSignals(replicas: Replicas | undefined, paused: boolean): Signal[] {
  if (!replicas) return [];
  const { desired, updated, available } = replicas;
  if (updated < desired && !paused && (updated > 0 || available > 0)) {
    return [{ sense: 'working', message: `${updated}/${desired} updated` }];
  }
  if (available >= desired) return [{ sense: 'good', message: '' }];
  return [{ sense: available > 0 ? 'short' : 'unready', message: `${available}/${desired} available` }];
}
