import { expect, test } from 'vitest';
import { expected, second, verdictsOf, type Step } from '../../support/story.js';
import { conditions, ownedBy, pod, template, waiting, workload } from '../rules/kinds/fixtures.js';

const set = (availableReplicas: number, { replicas = 1, revision = 'a' } = {}) =>
  workload(
    'StatefulSet',
    { replicas, template: template(`cart:${revision}`) },
    {
      replicas,
      updatedReplicas: replicas,
      availableReplicas,
      currentRevision: revision,
      updateRevision: revision,
    },
  );
const ended = ([from, to]: number[]) => ({
  terminated: { exitCode: 7, startedAt: second(from), finishedAt: second(to) },
});
const member = (
  container: object,
  { revision = 'a', ready = true, name = 'cart-0', owner = 'StatefulSet' } = {},
) =>
  pod(
    { ready, ...container },
    {
      name,
      owner: ownedBy(owner),
      labels: { 'controller-revision-hash': revision },
      status: conditions(`Ready=${ready ? 'True' : 'False'}`),
    },
  );
const up = (since: number, restartCount = 0, last?: number[], options = {}) =>
  member(
    { state: { running: { startedAt: second(since) } }, restartCount, lastState: last && ended(last) },
    options,
  );
const down = (restartCount: number, run: number[], options = {}) =>
  member({ state: ended(run), restartCount }, { ready: false, ...options });
const pulling = (message: string) => member(waiting('ErrImagePull', message), { ready: false });

const looping: Step[] = [
  [1, 'Healthy', set(1), up(0)],
  [25, 'Broken', set(0), down(0, [0, 25])],
  [27, 'Broken', set(1), up(26, 1, [0, 25])],
  [51, 'Broken', set(0), down(1, [26, 51])],
  [62, 'Broken', set(1), up(61, 2, [26, 51])],
];
const others = [1, 2, 3].map((i) => up(0, 0, undefined, { name: `cart-${i}` }));
const four = { replicas: 4 };
const job = workload('Job', {}, { active: 1 });

const stories: Record<string, Step[]> = {
  'a crash loop stays Broken until a run has clearly outlasted the others': [
    ...looping,
    [170, 'Broken', set(1), up(61, 2, [26, 51])],
    [171, 'Healthy', set(1), up(61, 2, [26, 51])],
  ],
  'a new template ends it at once': [
    ...looping,
    [70, 'Healthy', set(1, { revision: 'b' }), up(69, 0, undefined, { revision: 'b' })],
  ],
  'a new pod of the same template does not': [
    ...looping,
    [70, 'Broken', set(1), up(69)],
    [179, 'Healthy', set(1), up(69)],
  ],
  'scaling to zero does': [...looping, [70, 'Healthy', set(0, { replicas: 0 })]],
  'a single crash after a long run is over with the restart': [
    [1, 'Healthy', set(1), up(0)],
    [900, 'Broken', set(0), down(0, [0, 900])],
    [902, 'Healthy', set(1), up(901, 1, [0, 900])],
  ],
  'a single early crash is over once the next run has lasted longer': [
    ...looping.slice(0, 3),
    [61, 'Healthy', set(1), up(26, 1, [0, 25])],
  ],
  'restarts that are far apart are no loop': [[5000, 'Healthy', set(1), up(4999, 9, [100, 4998])]],
  'a loop that is caught Ready at first sight is seen': [[900, 'Broken', set(1), up(899, 8, [594, 600])]],
  'one looping pod of four is Impaired throughout': [
    [1, 'Healthy', set(4, four), up(0), ...others],
    [51, 'Impaired', set(3, four), down(1, [26, 51]), ...others],
    [62, 'Impaired', set(4, four), up(61, 2, [26, 51]), ...others],
    [171, 'Healthy', set(4, four), up(61, 2, [26, 51]), ...others],
  ],
  'a bare pod is no different': [
    [1, 'Healthy', up(0)],
    [51, 'Broken', down(1, [26, 51])],
    [62, 'Broken', up(61, 2, [26, 51])],
    [171, 'Healthy', up(61, 2, [26, 51])],
  ],
  'a Job that has retries left has not failed': [
    [70, 'Progressing', job, down(4, [69, 70], { owner: 'Job' })],
  ],
  'a throttled pull counts after two minutes': [
    [119, 'Progressing', set(0), pulling('pull QPS exceeded')],
    [120, 'Broken', set(0), pulling('pull QPS exceeded')],
  ],
  'a tag that does not exist counts at once': [[1, 'Broken', set(0), pulling('not found')]],
  'and so does a command that does not exist': [
    [
      1,
      'Broken',
      set(0),
      member(waiting('RunContainerError', 'exec: "/bin/x": no such file'), { ready: false }),
    ],
  ],
};

test.each(Object.entries(stories))('%s', (_name, story) => {
  expect(verdictsOf(story)).toEqual(expected(story));
});

test('a single early crash does not outlast brokenAfter by being watched', () => {
  const story: Step[] = [...looping.slice(0, 3), [58, '', set(1), up(26, 1, [0, 25])]];
  expect(verdictsOf(story, { health: { brokenAfter: '30s' } })).not.toContain('Broken');
});

test('liveness kills are seen though the pod stays Ready, and its pods are let go once it has survived', () => {
  const probed = (each: any) => ({ ...each, spec: { containers: [{ name: 'app', livenessProbe: {} }] } });
  const killed: Step[] = [
    [1, 'Healthy', set(1), probed(up(0))],
    [31, 'Healthy', set(1), probed(up(30, 1, [0, 30]))],
    [61, 'Broken', set(1), probed(up(60, 2, [30, 60]))],
  ];
  expect(verdictsOf(killed)).toEqual(expected(killed));
  // Nothing but a look at the pods could show the second step's crashes.
  const survived: Step[] = [
    [75, 'Healthy', set(1), probed(up(0))],
    [200, 'Healthy', set(1), probed(up(199, 2, [190, 199]))],
  ];
  expect(verdictsOf(survived)).toEqual(expected(survived));
});
