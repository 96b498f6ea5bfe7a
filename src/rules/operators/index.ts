import { groupKindOf, groupOf, type KubeObject } from '../../api/object.js';
import type { Correction } from '../convention/signal.js';
import { certificate } from './cert-manager.js';
import { addressPool } from './cilium.js';
import { clickHouse } from './clickhouse.js';
import { gloo } from './gloo.js';
import { knative } from './knative.js';
import { virtualMachine } from './kubevirt.js';
import { longhornVolume } from './longhorn.js';
import { managedCluster } from './open-cluster-management.js';
import { rabbitmqCluster } from './rabbitmq.js';
import { rayJob } from './ray.js';

/** Widely used operators whose status the conventions misread, by `Kind.group` or by group. */
const CORRECTIONS = new Map<string, Correction>([
  ['Certificate.cert-manager.io', certificate],
  ['CiliumLoadBalancerIPPool.cilium.io', addressPool],
  ['ClickHouseInstallation.clickhouse.altinity.com', clickHouse],
  ['gloo.solo.io', gloo],
  ['gateway.solo.io', gloo],
  ['serving.knative.dev', knative],
  ['karpenter.sh', knative],
  ['karpenter.k8s.aws', knative],
  ['VirtualMachine.kubevirt.io', virtualMachine],
  ['Volume.longhorn.io', longhornVolume],
  ['ManagedCluster.cluster.open-cluster-management.io', managedCluster],
  ['RabbitmqCluster.rabbitmq.com', rabbitmqCluster],
  ['RayJob.ray.io', rayJob],
]);

export function correctionFor(object: KubeObject): Correction | undefined {
  return CORRECTIONS.get(groupKindOf(object)) ?? CORRECTIONS.get(groupOf(object.apiVersion));
}
