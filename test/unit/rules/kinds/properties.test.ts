import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { CASES } from './cases.js';
import { conditions, crashing, judge, make, ownedBy, pod, waiting, workload } from './fixtures.js';

const WORKLOADS = ['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet', 'ReplicationController'].map(
  (kind) => {
    const strategy = { rollingUpdate: { maxUnavailable: '50%', maxSurge: 1, partition: 0 } };
    const counts = { replicas: 3, updatedReplicas: 1, desiredNumberScheduled: 4 };
    const owner = kind === 'Deployment' ? ownedBy('ReplicaSet', 'cart-h') : ownedBy(kind);
    const spec = { volumes: [{ secret: { secretName: 'tls' } }] };
    return [
      workload(
        kind,
        { replicas: 4, strategy, updateStrategy: strategy },
        { ...counts, ...conditions('Available=False', 'Progressing=True') },
      ),
      make('v1', 'ResourceQuota', {}, { hard: { cpu: '1' }, used: { cpu: '1' } }),
      ...[crashing(), crashing(), waiting('ErrImagePull'), waiting('ContainerCreating')].map((state, index) =>
        pod(state, {
          name: `cart-${index}`,
          owner,
          spec,
          labels: { 'pod-template-hash': 'h' },
          status: { phase: 'Pending' },
        }),
      ),
    ];
  },
);
const SCENES = [...WORKLOADS, ...CASES.map(([, , , ...objects]) => objects)];

/** The type and name are checked before any rule sees an object. */
const IDENTITY = /^\d+(\.(apiVersion|kind|metadata|metadata\.name))?$/;

function pathsIn(value, prefix = []): string[][] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.keys(value).flatMap((key) => [[...prefix, key], ...pathsIn(value[key], [...prefix, key])]);
}

function replaced(value, [key, ...rest]: string[], leaf) {
  if (key === undefined) return leaf;
  return Object.assign(Array.isArray(value) ? [...value] : { ...value }, {
    [key]: replaced(value[key], rest, leaf),
  });
}

function shuffled(value, next: () => number) {
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value)
    .map(([key, each]) => ({ key, each: shuffled(each, next), rank: next() }))
    .sort((a, b) => a.rank - b.rank);
  return Array.isArray(value)
    ? entries.map(({ each }) => each)
    : Object.fromEntries(entries.map(({ key, each }) => [key, each]));
}

describe('every built-in rule', () => {
  it('gives a result whatever JSON value stands in any position', () => {
    const places = SCENES.flatMap((scene) =>
      pathsIn(scene)
        .filter((path) => !IDENTITY.test(path.join('.')))
        .map((path) => ({ scene, path })),
    );
    const awkward = fc.constantFrom(null, [null], { toString: 1 }, -1, '');
    const values = fc.oneof(awkward, fc.jsonValue({ maxDepth: 2 }));
    const property = fc.property(fc.nat(places.length - 1), values, (index, value): void => {
      const { scene, path } = places[index];
      const [object, ...related] = replaced(scene, path, value);
      expect(judge(object, related).message).toBeTypeOf('string');
    });
    fc.assert(property, { seed: 1, numRuns: 2000, unbiased: true });
  });

  it('ignores the order of conditions, keys and related objects', () => {
    const property = fc.property(
      fc.constantFrom(...SCENES),
      fc.infiniteStream(fc.nat()),
      ([object, ...related], ranks) => {
        const next = () => ranks.next().value;
        expect(judge(shuffled(object, next), shuffled(related, next))).toEqual(judge(object, related));
      },
    );
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});
