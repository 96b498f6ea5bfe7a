import { field, recordsAt, stringAt } from '../api/json.js';
import { API_SERVICES, CRDS, keyOf, NAMESPACES, type KubeObject, type Query } from '../api/object.js';
import { timestamp } from '../health/time.js';
import { conditionIf } from '../rules/conditions.js';
import { CONTROL_PLANE_LEASES } from '../rules/kinds/lease.js';
import { lookupFailure } from '../rules/kinds/results.js';
import { PASS } from '../rules/result.js';
import type { MemberList, Role } from './member-list.js';
import { addMatching } from './selector.js';
import type { Finder, MemberSource } from './source.js';

const CORE = { group: '', version: 'v1' };
const NODES: Query = { ...CORE, kind: 'Node' };
const WEBHOOKS = ['Mutating', 'Validating'].map((type) => ({
  group: 'admissionregistration.k8s.io',
  version: 'v1',
  kind: `${type}WebhookConfiguration`,
}));
/** The static pods of a cluster that kubeadm made. */
const CONTROL_PLANE_PODS: Query = {
  ...CORE,
  kind: 'Pod',
  namespace: 'kube-system',
  selector: { matchLabels: { tier: 'control-plane' } },
};
const DELETABLE = [
  NAMESPACES,
  CRDS,
  ...['PersistentVolume', 'PersistentVolumeClaim'].map((kind) => ({ ...CORE, kind })),
];

/** The taints of a node that Cluster Autoscaler or Karpenter is taking away. */
const LEAVING = ['ToBeDeletedByClusterAutoscaler', 'karpenter.sh/disrupted', 'karpenter.sh/disruption'];
const JOINING_MS = 600_000;
/** Most deletions are over sooner than this, and are never mentioned. */
const DELETING_MS = 30_000;
/** A node's drain waits for its pods and their budgets. */
const DRAINING_MS = 3_600_000;
/** A restart of the API server fails its checks for a moment. Requests become rarer if the failure lasts. */
const RECHECK_MS = 5000;

function isAggregated({ spec }: KubeObject): boolean {
  return Boolean(field(spec, 'service'));
}

function isTerminating({ metadata }: KubeObject): boolean {
  return metadata.deletionTimestamp !== undefined;
}

/** A node that is joining or leaving is no news. */
function isInService(node: KubeObject, members: MemberList, known: ReadonlySet<string>): boolean {
  const { name, creationTimestamp = '' } = node.metadata;
  const taints = recordsAt(node.spec, 'taints').map((taint) => stringAt(taint, 'key') ?? '');
  if (isTerminating(node) || taints.some((key) => LEAVING.includes(key))) return false;
  return (
    known.has(keyOf({ apiVersion: 'v1', kind: 'Node', name })) ||
    conditionIf(node.status, 'Ready', 'True') !== undefined ||
    !creationTimestamp ||
    members.circumstances.moment.hasLasted(creationTimestamp, JOINING_MS)
  );
}

function nothing(): true {
  return true;
}

/** Polling would cost requests for ever. So it is asked when some part of the cluster fails or recovers, and while it fails. */
function checkApiServer(members: MemberList): void {
  const { moment } = members.circumstances;
  const failing = members.previous().filter(({ memory }) => memory?.verdict);
  const answer = members.reader.fetch?.({
    path: '/readyz',
    version: failing.map((entry) => `${keyOf(entry)}@${entry.memory?.since}`).join(),
    keep: nothing,
    firstRetryMs: RECHECK_MS,
  });
  members.loading ||= answer?.state === 'loading';
  if (answer?.state !== 'failed' || answer.forbidden || answer.uncollected)
    return void members.checks.push(PASS);
  const checks = answer.message.match(/(?<=\[-\])\S+/g);
  // One that is shutting down hands over to another.
  if (checks?.includes('shutdown')) return void members.checks.push(PASS);
  moment.hasLasted(timestamp(moment.now), RECHECK_MS);
  const message = `the API server fails its checks ${checks?.join(', ')}`;
  members.checks.push(
    checks ? { outcome: 'Failed', message, outage: false } : lookupFailure("the API server's checks"),
  );
}

export const clusterSource: MemberSource = {
  list({ cluster }, members) {
    if (!cluster) return;
    const known = new Set(members.previous().map(keyOf));
    const add = (query: Query, counts: (object: KubeObject) => boolean, role?: Role): void => {
      const found = members.find(query);
      const isRefused = found.snapshot.state === 'failed' && found.snapshot.forbidden && query !== NODES;
      const why = members.reader.partial ? 'are not in the snapshot' : 'may not be read';
      if (isRefused && !members.previous().some(({ kind }) => kind === query.kind))
        members.notes.add(`not judged: ${query.kind} objects, which ${why}`);
      else addMatching({ ...found, role }, counts, members);
    };
    const stays = (object: KubeObject): boolean => !isTerminating(object);
    const lingers = ({ kind, metadata: { deletionTimestamp = '' } }: KubeObject): boolean =>
      members.circumstances.moment.hasLasted(deletionTimestamp, kind === 'Node' ? DRAINING_MS : DELETING_MS);

    add(NODES, (node) => isInService(node, members, known), 'spare');
    add(CONTROL_PLANE_PODS, stays, 'spare');
    for (const lease of CONTROL_PLANE_LEASES) add(lease, stays);
    add({ ...API_SERVICES, filter: isAggregated }, stays);
    for (const kind of WEBHOOKS) add(kind, stays);
    add(NODES, (node) => isTerminating(node) && lingers(node), 'deletion');
    for (const kind of DELETABLE)
      add({ ...kind, filter: isTerminating, fullObject: false }, lingers, 'deletion');
    checkApiServer(members);
  },
};

const IDENTITY = { namespace: '', name: 'cluster' };

export const clusterFinder: Finder = {
  label: 'cluster',
  reads: {},
  find: (read, namespace) => (!namespace && read(NODES) ? [{ ...IDENTITY, observe: { cluster: {} } }] : []),
  observedBy: ({ cluster }) => cluster && IDENTITY,
};
