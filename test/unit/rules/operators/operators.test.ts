import { expect, it } from 'vitest';
import { condition, conditions, judge, minutesAgo, widget } from '../convention/fixtures.js';

const HUB = 'cluster.open-cluster-management.io';
const seen = (text: string) =>
  conditions('ManagedClusterJoined=True', `ManagedClusterConditionAvailable=${text}`);
const pool = (conflict: string) =>
  conditions(`cilium.io/PoolConflict=${conflict}`, 'cilium.io/IPsAvailable=Unknown');
const absent = conditions('Ready=False/VMINotExists: VMI does not exist');
const unapproved = { state: 'UpgradePending', ...conditions('InstallPlanPending=True/RequiresApproval') };
const renewing = (minutes: number) => ({
  conditions: [
    condition('Ready=True'),
    condition('Issuing=True/Renewing', { lastTransitionTime: minutesAgo(minutes) }),
  ],
});
const application = (health: string, sync: string, phase: string) => ({
  health: { status: health },
  sync: { status: sync },
  operationState: { phase },
});

it.each([
  ['gloo.solo.io', 'Upstream', { state: 1 }, 'Pass'],
  ['gloo.solo.io', 'Upstream', { state: 0 }, 'NotReady'],
  ['gloo.solo.io', 'Upstream', { state: 2 }, 'Failed'],
  [
    'gateway.solo.io',
    'RouteTable',
    { statuses: { a: { state: 'Accepted' }, b: { state: 'Warning' } } },
    'Failed',
  ],
  ['karpenter.sh', 'NodePool', conditions('Ready=False/UnhealthyDependents'), 'Failed'],
  ['karpenter.sh', 'NodeClaim', conditions('Launched=True'), 'NotReady'],
  ['karpenter.sh', 'Provisioner', { resources: { cpu: '8' } }, 'Pass'],
  ['karpenter.k8s.aws', 'EC2NodeClass', conditions('Ready=Unknown'), 'Working'],
  ['serving.knative.dev', 'Service', conditions('Ready=False/ExitCode1'), 'Failed'],
  ['serving.knative.dev', 'Service', { observedGeneration: 1, ...conditions('Ready=False') }, 'Stale'],
  ['kubevirt.io', 'VirtualMachine', { printableStatus: 'Stopped', ...absent }, 'Pass'],
  ['kubevirt.io', 'VirtualMachine', { printableStatus: 'Starting', ...conditions('Ready=False') }, 'Working'],
  ['kubevirt.io', 'VirtualMachine', { printableStatus: 'ErrorUnschedulable' }, 'Failed'],
  ['cert-manager.io', 'Certificate', conditions('Ready=False/Expired', 'Issuing=True/Expired'), 'Working'],
  ['cert-manager.io', 'Certificate', renewing(1), 'Working'],
  ['cert-manager.io', 'Certificate', renewing(60), 'Impaired'],
  ['cert-manager.io', 'Certificate', { ...renewing(60), notAfter: minutesAgo(1) }, 'Failed'],
  ['kubevirt.io', 'VirtualMachine', { printableStatus: 'Stopped', observedGeneration: 1, ...absent }, 'Pass'],
  ['kubevirt.io', 'VirtualMachine', { observedGeneration: 1, ...conditions('Ready=True') }, 'Pass'],
  ['kubevirt.io', 'VirtualMachine', { created: true }, 'NotReady'],
  ['longhorn.io', 'Volume', { state: 'attached', robustness: 'degraded' }, 'Impaired'],
  ['source.toolkit.fluxcd.io', 'GitRepository', { observedGeneration: 2 }, 'NotReady'],
  ['source.toolkit.fluxcd.io', 'GitRepository', conditions('Ready=True'), 'Pass'],
  ['operators.coreos.com', 'Subscription', { ...unapproved, installedCSV: 'db.v1' }, 'Pass'],
  ['operators.coreos.com', 'Subscription', unapproved, 'Working'],
  ['argoproj.io', 'Application', application('Healthy', 'Synced', 'Failed'), 'Pass'],
  ['argoproj.io', 'Application', application('Healthy', 'OutOfSync', 'Failed'), 'Failed'],
  ['argoproj.io', 'Application', application('Healthy', 'OutOfSync', 'Succeeded'), 'Impaired'],
  ['argoproj.io', 'Application', application('Missing', 'OutOfSync', 'Running'), 'Working'],
  ['argoproj.io', 'Application', application('Degraded', 'Synced', 'Succeeded'), 'Failed'],
  ['rabbitmq.com', 'RabbitmqCluster', conditions('AllReplicasReady=False/MissingStatefulSet'), 'NotReady'],
  ['ray.io', 'RayJob', { jobStatus: 'RUNNING' }, 'Awaiting'],
  ['longhorn.io', 'Volume', { state: 'attached', robustness: 'healthy' }, 'Pass'],
  ['longhorn.io', 'Volume', { state: 'detached', robustness: 'faulted' }, 'Failed'],
  [HUB, 'ManagedCluster', seen('True'), 'Pass'],
  [HUB, 'ManagedCluster', conditions('ManagedClusterJoined=True'), 'NotReady'],
  [HUB, 'ManagedCluster', seen('Unknown/ManagedClusterLeaseUpdateStopped'), 'Failed'],
  ['cilium.io', 'CiliumLoadBalancerIPPool', pool('False'), 'Pass'],
  ['cilium.io', 'CiliumLoadBalancerIPPool', pool('True'), 'Failed'],
  ['clickhouse.altinity.com', 'ClickHouseInstallation', { status: 'Completed', errors: ['old'] }, 'Pass'],
  ['clickhouse.altinity.com', 'ClickHouseInstallation', { status: 'Aborted' }, 'Failed'],
])('%s %s with %j gives %s', (group, kind, status, outcome) => {
  expect(judge(widget(status, { apiVersion: `${group}/v1`, kind })).outcome).toBe(outcome);
});

it("quotes the operator's own words", () => {
  const object = widget({ state: 2, reason: 'domain is taken' }, { apiVersion: 'gloo.solo.io/v1' });
  expect(judge(object).message).toBe('state=2 (domain is taken)');
});

it('does not pass a virtual machine that is stopped against its spec', () => {
  const machine = { apiVersion: 'kubevirt.io/v1', kind: 'VirtualMachine', spec: { runStrategy: 'Always' } };
  expect(judge(widget({ printableStatus: 'Stopped', ...absent }, machine)).outcome).toBe('NotReady');
});

it.each([
  [{}, 'Impaired'],
  [{ automated: {} }, 'NotReady'],
])(
  'judges an Argo CD Application that misses an object, with the sync policy %j, as %s',
  (syncPolicy, outcome) => {
    const app = { apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', spec: { syncPolicy } };
    expect(judge(widget(application('Missing', 'OutOfSync', 'Succeeded'), app)).outcome).toBe(outcome);
  },
);
