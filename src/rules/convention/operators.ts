import type { ProbeSpec } from '../../api/types.js';

/** CEL for the list of the conditions that have this type and status. */
function conditions(type: string, status: string): string {
  return `self.status.conditions.filter(c, c.type == '${type}' && c.status == '${status}')`;
}

/** For APIs that follow Knative's convention: Ready is Unknown while there is hope, and False only on failure. */
function falseIsFailure(group: string): ProbeSpec {
  const unready = conditions('Ready', 'False');
  return {
    name: 'ready',
    selector: { group },
    cel: {
      rule: `!has(self.status.conditions) || ${conditions('Ready', 'True')}.size() > 0`,
      failed: `${unready}.size() > 0`,
      message: 'no Ready condition is True',
      messageExpression: `'Ready=False (' + ${unready}[0].reason + ': ' + ${unready}[0].message + ')'`,
    },
  };
}

/**
 * Gloo Edge reports Pending (0), Accepted (1), Rejected (2) or Warning (3), by name or by number, once or for
 * each installation. Warning means that part of the configuration is not served, as for a route with no upstream.
 */
function gloo(group: string): ProbeSpec {
  const reports =
    '(has(self.status.statuses) ? self.status.statuses.map(k, self.status.statuses[k]) : [self.status])';
  const refused = `${reports}.filter(r, has(r.state) && string(r.state) in ['2', 'Rejected', '3', 'Warning'])`;
  return {
    name: 'accepted',
    selector: { group },
    cel: {
      rule: `${reports}.all(r, has(r.state) && string(r.state) in ['1', 'Accepted'])`,
      failed: `${refused}.size() > 0`,
      message: 'not accepted',
      messageExpression: `'state=' + string(${refused}[0].state) + ' (' + ${refused}[0].reason + ')'`,
    },
  };
}

/** Probes for widely used operators whose status the conventions misread. At most one selects any object. */
export const OPERATOR_PROBES: readonly ProbeSpec[] = [
  ...['gloo.solo.io', 'gateway.solo.io'].map(gloo),
  ...['karpenter.sh', 'karpenter.k8s.aws', 'serving.knative.dev'].map(falseIsFailure),
  {
    // A machine that was stopped on purpose has Ready=False, because its instance "does not exist".
    name: 'running-or-stopped',
    selector: { group: 'kubevirt.io', kind: 'VirtualMachine' },
    replaceBuiltin: true,
    cel: {
      rule: `self.status.printableStatus in ['Stopped', 'Paused'] || ${conditions('Ready', 'True')}.size() > 0`,
      message: 'neither ready nor stopped',
    },
  },
  {
    // A volume whose replicas have all failed is merely `detached`, like one that is not in use.
    name: 'not-faulted',
    selector: { group: 'longhorn.io', kind: 'Volume' },
    cel: {
      rule: 'true',
      failed: "has(self.status.robustness) && self.status.robustness == 'faulted'",
      message: 'robustness=faulted',
    },
  },
  {
    // The hub sets Unknown, not False, when a cluster's agent stops renewing its lease.
    name: 'available',
    selector: { group: 'cluster.open-cluster-management.io', kind: 'ManagedCluster' },
    cel: {
      rule: `${conditions('ManagedClusterConditionAvailable', 'True')}.size() > 0`,
      failed: "self.status.conditions.exists(c, c.reason == 'ManagedClusterLeaseUpdateStopped')",
      message: 'the hub does not see the cluster as available',
    },
  },
  {
    // The other conditions, such as IPsAvailable, are counters that stay Unknown.
    name: 'no-conflict',
    selector: { group: 'cilium.io', kind: 'CiliumLoadBalancerIPPool' },
    replaceBuiltin: true,
    cel: {
      rule: `${conditions('cilium.io/PoolConflict', 'True')}.size() == 0`,
      message: 'conflicts with another pool',
    },
  },
  {
    // `errors` is a log, which outlives the failures in it.
    name: 'completed',
    selector: { group: 'clickhouse.altinity.com', kind: 'ClickHouseInstallation' },
    replaceBuiltin: true,
    cel: { rule: "self.status.status == 'Completed'", message: 'the status is not Completed' },
  },
];
