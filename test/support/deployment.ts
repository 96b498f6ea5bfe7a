import type { KubeObject } from '../../src/api/object.js';

export interface DeploymentState {
  generation?: number;
  /** The generation that the status describes. Default: the current one. */
  observed?: number;
  image?: string;
  recreate?: boolean;
  desired?: number;
  /** Pods of any template. Default: `desired`. */
  pods?: number;
  /** Default: `pods`. */
  updated?: number;
  available: number;
  /** The rollout has not been recorded as finished. */
  rolling?: boolean;
}

/** The status that Kubernetes' own controller gives a Deployment with the default strategy. */
export function deploymentStatus(state: DeploymentState) {
  const {
    generation = 1,
    observed = generation,
    desired = 1,
    pods = desired,
    updated = pods,
    available,
  } = state;
  const enough = available >= (state.recreate ? desired : desired - Math.floor(desired / 4));
  return {
    observedGeneration: observed,
    replicas: pods,
    updatedReplicas: updated,
    readyReplicas: available,
    availableReplicas: available,
    conditions: [
      {
        type: 'Available',
        status: enough ? 'True' : 'False',
        reason: enough ? 'MinimumReplicasAvailable' : 'MinimumReplicasUnavailable',
      },
      {
        type: 'Progressing',
        status: 'True',
        reason: state.rolling ? 'ReplicaSetUpdated' : 'NewReplicaSetAvailable',
      },
    ],
  };
}

export function podTemplate(app: string, image = 'app:1', spec: object = {}) {
  return { metadata: { labels: { app } }, spec: { containers: [{ name: 'main', image }], ...spec } };
}

export function deployment(
  name: string,
  { image = 'app:1', replicas = 1, ...spec }: Record<string, any> = {},
): KubeObject {
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name },
    spec: { replicas, selector: { matchLabels: { app: name } }, template: podTemplate(name, image), ...spec },
  };
}

export function deploymentAt(namespace: string, name: string, metadata: object = {}): KubeObject {
  return { ...deployment(name), metadata: { name, namespace, ...metadata } };
}

/** A Deployment as the API server would return it. */
export function deploymentIn(state: DeploymentState): KubeObject {
  const strategy = state.recreate
    ? { type: 'Recreate' }
    : { type: 'RollingUpdate', rollingUpdate: { maxUnavailable: '25%', maxSurge: '25%' } };
  return {
    ...deployment('web', { image: state.image, replicas: state.desired ?? 1, strategy }),
    metadata: { name: 'web', namespace: 'shop', uid: 'uid-1', generation: state.generation ?? 1 },
    status: deploymentStatus(state),
  };
}
