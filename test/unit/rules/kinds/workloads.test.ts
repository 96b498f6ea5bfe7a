import { describe, expect, it } from 'vitest';
import {
  at,
  conditions,
  crashing,
  judge,
  lookupsFor,
  make,
  ownedBy,
  pod,
  template,
  waiting,
  workload,
} from './fixtures.js';

const deployment = (desired, [replicas, updatedReplicas, availableReplicas], spec = {}, status = {}) =>
  workload(
    'Deployment',
    { replicas: desired, ...spec },
    { replicas, updatedReplicas, availableReplicas, ...status },
  );
const statefulSet = (
  desired,
  [replicas, currentReplicas, updatedReplicas, availableReplicas],
  updateStrategy = {},
  currentRevision = 'old',
) =>
  workload(
    'StatefulSet',
    { replicas: desired, updateStrategy },
    { replicas, currentReplicas, updatedReplicas, availableReplicas, currentRevision, updateRevision: 'new' },
  );
const daemonSet = (
  [desiredNumberScheduled, currentNumberScheduled, updatedNumberScheduled, numberAvailable],
  updateStrategy = {},
) =>
  workload(
    'DaemonSet',
    { updateStrategy },
    { desiredNumberScheduled, currentNumberScheduled, updatedNumberScheduled, numberAvailable },
    { annotations: { 'deprecated.daemonset.template.generation': '2' } },
  );

const rolling = (rollingUpdate) => ({ strategy: { rollingUpdate } });
const recreate = { strategy: { type: 'Recreate' } };
const paused = { paused: true };
const onDelete = { type: 'OnDelete' };
const partition = { rollingUpdate: { partition: 2 } };
const finished = conditions('Progressing=True/NewReplicaSetAvailable', 'Available=False');
const timedOut = conditions('Progressing=False/ProgressDeadlineExceeded');
const refused = conditions('ReplicaFailure=True/FailedCreate');

describe('workloads', () => {
  it.each([
    ['a complete Deployment', deployment(3, [3, 3, 3]), 'Pass', ''],
    ['one scaled to zero', deployment(0, []), 'Pass', ''],
    ['one that is scaling down', deployment(1, [3, 3, 3]), 'Pass', ''],
    ['one that is paused', deployment(3, [3, 0, 3], paused), 'Pass', ''],
    ['one that recovered while paused', deployment(3, [3, 3, 3], paused, timedOut), 'Pass', ''],
    ['one that lost a pod while paused', deployment(3, [3, 0, 2], paused), 'NotReady', '2/3 available'],
    [
      'one that is drained',
      deployment(2, [2, 2, 0], {}, finished),
      'NotReady',
      'Available=False (0/2 available)',
    ],
    [
      'one that is Available with no pod',
      deployment(1, [1, 1, 0], {}, conditions('Available=True')),
      'NotReady',
      '0/1 available',
    ],
    ['a surge in flight', deployment(1, [2, 1, 1]), 'NotReady', 'rolling out (1/1 updated, 1/1 available)'],
    [
      'a rollout that timed out',
      deployment(1, [2, 1, 1], {}, timedOut),
      'Failed',
      'ProgressDeadlineExceeded',
    ],
    ['refused pods', deployment(1, [], {}, refused), 'Failed', 'FailedCreate'],
    [
      'a failure before the last edit',
      deployment(1, [], {}, { ...timedOut, observedGeneration: 1 }),
      'Stale',
      'generation 2',
    ],
    ['a StatefulSet at its partition', statefulSet(5, [5, 2, 3, 5], partition), 'Pass', ''],
    ['one short of its partition', statefulSet(5, [5, 3, 2, 5], partition), 'NotReady', 'rolling out'],
    [
      'one whose pod is terminating',
      statefulSet(1, [1, 0, 0, 1], {}, 'new'),
      'NotReady',
      '0/1 updated, 1/1 available',
    ],
    ['one that updates on delete', statefulSet(2, [2, 2, 0, 2], onDelete), 'Pass', ''],
    ['one that does, and lost a pod', statefulSet(2, [2, 2, 0, 1], onDelete), 'NotReady', '1/2 available'],
    ['a DaemonSet with no node to run on', daemonSet([0, 0, 0, 0]), 'Pass', ''],
    ['one that gained a node', daemonSet([3, 2, 2, 2]), 'NotReady', '2/3 available'],
    [
      'one never observed',
      workload('DaemonSet', {}, { observedGeneration: undefined }),
      'Stale',
      'not observed',
    ],
    ['a full ReplicaSet', workload('ReplicaSet', {}, { replicas: 1, availableReplicas: 1 }), 'Pass', ''],
    [
      'a refused ReplicationController',
      workload('ReplicationController', {}, refused),
      'Failed',
      'FailedCreate',
    ],
  ])('judges %s', (_, object, outcome, message) => {
    const result = judge(object);
    expect(result).toMatchObject({ outcome, replicas: expect.any(Object), workload: expect.any(Object) });
    expect(result.message).toContain(message);
  });

  it.each([
    ['25% rounds down', deployment(7, []), { minAvailable: 6, mayStop: false }],
    [
      'no surge and no slack allow one',
      deployment(3, [], rolling({ maxSurge: 0, maxUnavailable: '10%' })),
      { minAvailable: 2 },
    ],
    [
      'all may be unavailable',
      deployment(2, [], rolling({ maxUnavailable: '100%' })),
      { minAvailable: 1, mayStop: true },
    ],
    ['Recreate', deployment(3, [], recreate), { minAvailable: 3, mayStop: true }],
    [
      'a paused Recreate',
      deployment(3, [3, 0, 3], { ...recreate, ...paused }),
      { mayStop: false, outdated: true },
    ],
    ['zero replicas', deployment(0, []), { minAvailable: 0 }],
    [
      'a pod not yet re-created',
      deployment(2, [1, 1, 1], {}, finished),
      { outdated: false, rolledOut: true },
    ],
    [
      'old pods beside an old success',
      deployment(2, [2, 0, 2], {}, finished),
      { outdated: true, rolledOut: false },
    ],
    [
      'a lone stateful pod being evicted',
      statefulSet(1, [1, 0, 0, 0], {}, 'new'),
      { outdated: false, mayStop: true },
    ],
    ['a lone stateful pod being replaced', statefulSet(1, [1, 0, 0, 1]), { outdated: true, mayStop: true }],
    [
      'pods behind a partition',
      statefulSet(5, [5, 2, 2, 4], partition),
      { outdated: false, minAvailable: 3 },
    ],
    [
      'a DaemonSet rounds up',
      daemonSet([5, 5, 4, 5], { rollingUpdate: { maxUnavailable: '25%' } }),
      { minAvailable: 3, outdated: true },
    ],
    ['a DaemonSet on one node', daemonSet([1, 0, 0, 0]), { mayStop: true, outdated: false }],
    [
      'one that surges',
      daemonSet([1, 1, 1, 1], { rollingUpdate: { maxUnavailable: 0, maxSurge: 1 } }),
      { mayStop: false },
    ],
    ['a ReplicaSet', workload('ReplicaSet', { replicas: 8 }, {}), { minAvailable: 6 }],
  ])('reads the strategy: %s', (_, object, expected) => {
    expect(judge(object).workload).toMatchObject(expected);
  });
});

describe('failing pods', () => {
  const replicaPod = (hash, container, parent = 'cart') =>
    pod(container, {
      name: `${parent}-${hash}-x`,
      labels: { 'pod-template-hash': hash },
      owner: ownedBy('ReplicaSet', `${parent}-${hash}`),
    });
  const replicaSet = (hash, image) => {
    const labels = { app: 'cart', 'pod-template-hash': hash };
    const spec = { template: { ...template(image), metadata: { labels } } };
    return make(
      'apps/v1',
      'ReplicaSet',
      spec,
      {},
      { name: `cart-${hash}`, labels, ...ownedBy('Deployment') },
    );
  };
  const naming = (hash) => ({
    conditions: [
      { type: 'Progressing', status: 'True', message: `ReplicaSet "cart-${hash}" is progressing.` },
    ],
  });
  const sets = [replicaSet('old', 'cart:1'), replicaSet('new', 'cart:2')];
  const unpullable = waiting('ImagePullBackOff');
  const starting = waiting('ContainerCreating');
  const surging = deployment(1, [2, 1, 0], {}, naming('new'));
  const single = deployment(1, [1, 1, 0], {}, naming('new'));
  const revision = (hash) =>
    pod(crashing(), { labels: { 'controller-revision-hash': hash }, owner: ownedBy('StatefulSet') });
  const daemon = (count) =>
    pod(crashing(), { labels: { 'pod-template-generation': count }, owner: ownedBy('DaemonSet') });

  it.each([
    ['a new pod that cannot pull', surging, [replicaPod('new', unpullable), replicaPod('old', {})], true],
    [
      'an old pod that cannot pull',
      surging,
      [replicaPod('old', unpullable), replicaPod('new', starting)],
      false,
    ],
    [
      'an old pod that the condition still names',
      deployment(1, [2, 1, 0], {}, naming('old')),
      [replicaPod('old', unpullable)],
      false,
    ],
    ['an old pod that the status has forgotten', single, [replicaPod('old', unpullable)], false],
    ['three restarts', single, [replicaPod('new', crashing(3))], true],
    ['two restarts', single, [replicaPod('new', crashing(2))], false],
    ["another Deployment's pod", single, [replicaPod('new', unpullable, 'cart-canary')], false],
    ['a bare pod with the same labels', single, [pod(unpullable)], false],
    ['a new stateful pod', statefulSet(2, [2, 1, 1, 1]), [revision('new')], true],
    ['an old stateful pod', statefulSet(2, [2, 1, 1, 1]), [revision('old')], false],
    ['a new daemon', daemonSet([2, 2, 1, 1]), [daemon('2')], true],
    ['an old daemon', daemonSet([2, 2, 1, 1]), [daemon('1')], false],
    [
      "a ReplicationController's pod",
      workload('ReplicationController', {}, {}),
      [pod(unpullable, { owner: ownedBy('ReplicationController') })],
      true,
    ],
  ])('%s', (_, object, pods, failing) => {
    expect(judge(object, [...pods, ...sets]).workload.podsFailing).toBe(failing);
  });

  it('goes by the condition when judging files that hold no ReplicaSet', () => {
    const failing = (hash) =>
      judge(surging, [replicaPod(hash, unpullable)], { complete: false }).workload.podsFailing;
    expect([failing('new'), failing('old')]).toEqual([true, false]);
  });

  it('looks up only what it needs', () => {
    expect(lookupsFor(deployment(1, [1, 1, 1]))).toEqual([]);
    expect(lookupsFor(deployment(1, [], {}, { observedGeneration: 1 }))).toEqual([]);
    expect(lookupsFor(surging, [replicaPod('new', starting)])).toEqual(['Pod']);
    expect(lookupsFor(single, [replicaPod('new', unpullable)])).toEqual(['Pod', 'Event']);
  });

  it('dates a shortfall by its pods, and not by the age of the workload while they load', () => {
    const set = statefulSet(2, [2, 1, 1, 1]);
    expect(judge(set, [revision('new')]).changedAt).toBe(Date.parse(at(5)));
    expect(judge(set, [], { unreadable: ['Pod'] })).toMatchObject({
      outcome: 'NotReady',
      changedAt: undefined,
    });
  });

  it.each([
    [{ pods: '4' }, { pods: '4' }, 'another pod would exceed quota team (pods=4)'],
    [
      { 'requests.cpu': '1' },
      { 'requests.cpu': '800m' },
      'another pod would exceed quota team (requests.cpu=1)',
    ],
    [{ memory: '2G' }, { memory: '1Gi' }, 'another pod would exceed quota team (memory=2G)'],
    [{ cpu: '1', memory: '2Gi', secrets: '1' }, { cpu: '700m', memory: '1024Mi', secrets: '1' }, undefined],
  ])('explains missing pods by the quota %j', (hard, used, cause) => {
    const quota = make('v1', 'ResourceQuota', {}, { hard, used }, { name: 'team' });
    expect(judge(statefulSet(1, []), [quota]).cause).toBe(cause);
  });
});
