import { describe, expect, test } from 'vitest';
import { expected, verdictsOf, type Step } from '../../support/story.js';
import { conditions, judge, make, template, workload } from '../rules/kinds/fixtures.js';

const service = (app = 'cart', targetPort: string | number = 8080) =>
  make('v1', 'Service', { selector: { app }, ports: [{ name: 'web', port: 80, targetPort }] });
const slice = (ready: boolean[], ports = [{ name: 'web' }]) => ({
  ...make(
    'discovery.k8s.io/v1',
    'EndpointSlice',
    {},
    {},
    { labels: { 'kubernetes.io/service-name': 'cart' } },
  ),
  endpoints: ready.map((each) => ({ conditions: { ready: each } })),
  ports,
});
const cart = (replicas: number, availableReplicas: number, spec = {}, status = {}) =>
  workload(
    'Deployment',
    { replicas, ...spec },
    { replicas, updatedReplicas: replicas, availableReplicas, ...status },
  );
const serving: Step = [1, 'Healthy', service(), slice([true]), cart(1, 1)];
const silent = (verdict: string, ...related: object[]): Step[] => [
  serving,
  [100, 'Healthy', service(), slice([]), ...related],
  [110, verdict, service(), slice([]), ...related],
];

describe('a Service', () => {
  test.each<[string, Step[]]>([
    ['whose workload was deleted is Broken', silent('Broken')],
    [
      'whose slices were deleted is Broken',
      [serving, [100, 'Healthy', service()], [110, 'Broken', service()]],
    ],
    ['whose workload says that it serves is Broken', silent('Broken', cart(1, 1))],
    ['that only a Job could serve is Broken', silent('Broken', workload('Job', {}, {}))],
    ['whose workload is scaled to zero is Healthy', silent('Healthy', cart(0, 0))],
    ['whose workload is down leaves the finding to it', silent('Healthy', cart(1, 0))],
    [
      'whose workload is deleted while down is Broken',
      [...silent('Healthy', cart(1, 0)), ...silent('Broken').slice(1)],
    ],
    [
      'that never had an endpoint is Impaired, once it has had a moment',
      [
        [1, 'Progressing', service('typo'), slice([]), cart(1, 1)],
        [10, 'Impaired', service('typo'), slice([]), cart(1, 1)],
        [9999, 'Impaired', service('typo'), slice([]), cart(1, 1)],
      ],
    ],
    [
      'that names a port which no pod has is Impaired',
      [[1, 'Impaired', service('cart', 'htp'), slice([true], [])]],
    ],
    ['that names one which they have is Healthy', [[1, 'Healthy', service('cart', 'http'), slice([true])]]],
  ])('%s', (_name, story) => {
    expect(verdictsOf(story)).toEqual(expected(story));
  });

  const recreating = cart(
    1,
    0,
    { strategy: { type: 'Recreate' } },
    conditions('Progressing=True/ReplicaSetUpdated'),
  );
  test.each<[string, Step[]]>([
    ['down', silent('Broken', cart(1, 0))],
    ['scaled to zero', silent('Healthy', cart(0, 0))],
    ['being recreated', silent('Healthy', recreating)],
  ])('whose workload is in another bundle, and %s', (_name, story) => {
    expect(verdictsOf(story, { inBundle: false })).toEqual(expected(story));
  });

  test('cannot be judged without its EndpointSlices', () => {
    expect(judge(service(), [], { unreadable: ['EndpointSlice'] }).outcome).toBe('Unknown');
  });
});

describe('what an object refers to', () => {
  const ingress = (port: object = { number: 80 }, tls: object[] = []) =>
    make(
      'networking.k8s.io/v1',
      'Ingress',
      { tls, rules: [{ http: { paths: [{ backend: { service: { name: 'cart', port } } }] } }] },
      { loadBalancer: { ingress: [{ ip: '192.0.2.1' }] } },
    );
  const needing = (source: object, replicas = 1) =>
    cart(replicas, replicas, {
      template: { ...template(), spec: { containers: [{ name: 'app', envFrom: [source] }] } },
    });
  const secret = make('v1', 'Secret');

  test.each<[string, string, string, any, ...any[]]>([
    ['a backend', 'Pass', '', ingress({ name: 'web' }), service()],
    ['an absent backend', 'Failed', 'Service shop/cart does not exist', ingress()],
    ['an absent port', 'Failed', 'has no port 81', ingress({ number: 81 }), service()],
    ["a load balancer's own action", 'Pass', '', ingress({ name: 'use-annotation' })],
    [
      'an absent certificate',
      'Impaired',
      'Secret shop/tls does not',
      ingress(undefined, [{ secretName: 'tls' }]),
      service(),
    ],
    ['the default certificate', 'Pass', '', ingress(undefined, [{}]), service()],
    ['a Secret', 'Pass', '', needing({ secretRef: { name: 'cart' } }), secret],
    [
      'an absent ConfigMap',
      'Impaired',
      'ConfigMap shop/cart does not',
      needing({ configMapRef: { name: 'cart' } }),
      secret,
    ],
    ['an optional one', 'Pass', '', needing({ configMapRef: { name: 'cart', optional: true } })],
    ['one that nothing running needs', 'Pass', '', needing({ configMapRef: { name: 'cart' } }, 0)],
  ])('%s: %s', (_name, outcome, text, object, ...related) => {
    const result = judge(object, related);
    expect([result.outcome, `${result.message}: ${result.cause}`]).toEqual([
      outcome,
      expect.stringContaining(text),
    ]);
  });

  test('is absent from files only if they hold other live objects of its kind', () => {
    const other = (metadata: object) => make('v1', 'Service', {}, {}, { name: 'other', ...metadata });
    const outcomes = [[], [other({})], [other({ uid: '1' })]].map(
      (related) => judge(ingress(), related, { complete: false }).outcome,
    );
    expect(outcomes).toEqual(['Pass', 'Pass', 'Failed']);
  });

  test('a backend that is applied a moment after its Ingress raises no alarm', () => {
    const story: Step[] = [
      [1, 'Progressing', ingress()],
      [2, 'Healthy', ingress(), service()],
      [50, 'Impaired', ingress()],
      [60, 'Broken', ingress()],
    ];
    expect(verdictsOf(story)).toEqual(expected(story));
  });
});
