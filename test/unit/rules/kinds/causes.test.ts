import { describe, expect, it } from 'vitest';
import { explainPods } from '../../../../src/rules/cause/pod.js';
import { at, conditions, contextOf, crashing, exit, judge, make, pod, waiting } from './fixtures.js';

const explain = (pods, related = [], options = {}) => explainPods(pods, contextOf(related, options));
const unschedulable = (message, options = {}) =>
  pod(
    {},
    {
      ...options,
      status: {
        phase: 'Pending',
        conditions: [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable', message }],
      },
    },
  );
const running = (minute) => ({ state: { running: { startedAt: at(minute) } } });
const mounting = (volume) =>
  pod(waiting('ContainerCreating'), { spec: { volumes: [volume] }, status: { phase: 'Pending' } });
const onNode = (nodeName, name = 'cart-0') => pod(running(1), { name, spec: { nodeName } });
const deadNode = (name) => make('v1', 'Node', {}, conditions('Ready=Unknown/NodeStatusUnknown'), { name });

describe('the cause', () => {
  it.each([
    [
      unschedulable('0/2 nodes are available: 2 Insufficient cpu. preemption: 0/2 nodes'),
      'Unschedulable: 0/2 nodes are available: 2 Insufficient cpu.',
    ],
    [
      unschedulable('pod has unbound claims', {
        spec: { volumes: [{ persistentVolumeClaim: { claimName: 'db' } }] },
      }),
      'Unschedulable: pod has unbound claims (claims: db)',
    ],
    [pod(waiting('InvalidImageName')), 'unable to pull image cart:2 (InvalidImageName)'],
    [
      pod(crashing(4, exit(137, 'OOMKilled'))),
      'in CrashLoopBackOff: container app ran out of memory (OOMKilled, exit code 137)',
    ],
    [
      pod(waiting('PodInitializing'), {
        status: { initContainerStatuses: [{ name: 'seed', ...crashing() }] },
      }),
      'in CrashLoopBackOff: init container seed ended with exit code 2 (Error)',
    ],
    [
      pod(waiting('CreateContainerConfigError', 'secret "db" not found')),
      'in CreateContainerConfigError: secret "db" not found',
    ],
    [
      pod(waiting('RunContainerError', 'bad value PASSWORD=x')),
      'in RunContainerError: container app cannot start',
    ],
    [mounting({ secret: { secretName: 'tls' } }), 'waiting for Secret tls, which does not exist'],
    [
      mounting({ projected: { sources: [{ configMap: { name: 'ca' } }] } }),
      'waiting for ConfigMap ca, which does not exist',
    ],
    [mounting({ configMap: { name: 'ca', optional: true } }), 'starting (ContainerCreating)'],
    [
      pod({ ...running(1), restartCount: 9, lastState: exit(2, 'Error', 0, 1) }),
      'not ready: container app does not pass its readiness probe',
    ],
    [
      pod({ ready: true }, { spec: { readinessGates: [{ conditionType: 'lb' }] } }),
      'waiting for readiness gate lb',
    ],
    [
      pod({}, { status: { phase: 'Failed', reason: 'Evicted', message: 'low on memory' } }),
      'down: Evicted: low on memory',
    ],
    [onNode('dead'), 'on node dead, which is not ready (NodeStatusUnknown)'],
    [onNode('lost'), 'on node lost, which is gone'],
  ])('case %#', (sick, text) => {
    expect(explain([sick], [deadNode('dead')])).toBe(`pod cart-0 is ${text}`);
  });

  it.each([
    [
      'a pull',
      [waiting('ErrImagePull', 'dial tcp :41234'), waiting('ImagePullBackOff')],
      'unable to pull image cart:2 (ErrImagePull/ImagePullBackOff)',
    ],
    [
      'a crash',
      [
        crashing(3),
        { ...running(6), lastState: exit(2) },
        { state: exit(2), lastState: exit(2) },
        crashing(8),
      ],
      'in CrashLoopBackOff: container app ended with exit code 2 (Error)',
    ],
  ])('keeps its wording through the retries of %s', (_, states, text) => {
    for (const state of states) expect(explain([pod(state)])).toBe(`pod cart-0 is ${text}`);
  });

  it('does not call a node or Secret missing that it could not have seen', () => {
    const pods = [onNode('lost'), mounting({ secret: { secretName: 'tls' } })];
    expect(explain(pods, [], { complete: false })).not.toMatch(/gone|exist/);
    expect(explain(pods, [], { unreadable: ['Node', 'Secret'] })).not.toMatch(/gone|exist/);
  });

  it('counts pods with one cause, and those beyond the first three causes', () => {
    const pods = [
      pod(running(1)),
      unschedulable('full'),
      unschedulable('full'),
      pod(waiting('ErrImageNeverPull')),
      onNode('a'),
      onNode('b'),
    ];
    expect(explain(pods, [deadNode('a'), deadNode('b')])).toBe(
      '2 pods are on nodes that are not ready; pod cart-0 is unable to pull image cart:2 (ErrImageNeverPull); 2 pods are Unschedulable: full; and 1 more pod',
    );
  });

  it('does not take restarts spread over a long life for a crash loop', () => {
    const stopped = pod({ restartCount: 7, state: exit(1, 'Error', 5, 900), lastState: exit(1) });
    expect(judge(stopped).outcome).toBe('NotReady');
  });
});
