import type * as k8s from '@kubernetes/client-node';
import type { KubeObject } from '../../api/object.js';

/** client-node declares its models as classes, but these are plain JSON. */
type Plain<T> = { [K in keyof T]: T[K] };
export type ContainerStatus = Plain<k8s.V1ContainerStatus>;
export type PodCondition = Plain<k8s.V1PodCondition>;
export type PodStatus = Omit<k8s.V1PodStatus, 'conditions'> & { conditions?: PodCondition[] };

export interface Pod extends KubeObject {
  spec: k8s.V1PodSpec;
  status?: PodStatus;
}
