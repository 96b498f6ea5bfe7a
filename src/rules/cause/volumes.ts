import { field, recordsAt, stringAt } from '../../api/json.js';
import type { KubeObject } from '../../api/object.js';
import { conditionIf } from '../conditions.js';
import { phaseOf } from '../fields.js';
import type { Context } from '../result.js';
import type { Cause } from './cause.js';

/** Kubernetes mounts this in every pod, and puts it in every namespace. */
const ROOT_CA = 'kube-root-ca.crt';

function requiredNames(pod: KubeObject, key: 'configMap' | 'secret'): string[] {
  return recordsAt(pod.spec, 'volumes')
    .flatMap((volume) => [volume, ...recordsAt(volume, 'projected', 'sources')])
    .filter((source) => field(source, key, 'optional') !== true)
    .flatMap((source) => stringAt(source, key, 'name') ?? stringAt(source, key, 'secretName') ?? [])
    .filter((name) => name !== ROOT_CA)
    .sort();
}

/**
 * A pod that mounts a missing ConfigMap or Secret waits in `ContainerCreating`, and only an Event says why.
 * Volumes are mounted before the sandbox is made, so a pod that has a sandbox is past this.
 */
export function volumeCause(pod: KubeObject, context: Context): Cause | undefined {
  const mounting =
    phaseOf(pod) === 'Pending' &&
    recordsAt(pod.status, 'containerStatuses').length > 0 &&
    !conditionIf(pod.status, 'PodReadyToStartContainers', 'True');
  if (!mounting || !context.complete) return undefined;

  const { namespace } = pod.metadata;
  const missing = [
    ...requiredNames(pod, 'configMap').map((name) => ({ kind: 'ConfigMap', name })),
    ...requiredNames(pod, 'secret').map((name) => ({ kind: 'Secret', name })),
  ].find((source) => context.find({ group: '', version: 'v1', namespace, ...source })?.length === 0);
  return (
    missing && { kind: 'config', text: `waiting for ${missing.kind} ${missing.name}, which does not exist` }
  );
}
