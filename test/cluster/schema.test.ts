import { expect, test } from 'vitest';
import { bundleDeployment } from '../support/bundles.js';
import { useCluster } from '../support/cluster.js';

const cluster = useCluster({ controlPlaneOnly: true });

test.concurrent.for<[string, object, string]>([
  ['nothing', {}, 'give source (or template), observe, or both'],
  ['a mismatched type', { source: { type: 'git', image: { ref: 'a' } } }, 'git must be set'],
  [
    'a source and a template',
    {
      source: { type: 'image', image: { ref: 'a' } },
      template: { spec: { source: { type: 'image', image: { ref: 'a' } } } },
    },
    'not both',
  ],
  [
    'a group with a version',
    { observe: { selector: { kinds: [{ group: 'apps/v1', kind: 'Deployment' }] } } },
    'group',
  ],
  ['ignoring everything', { observe: { selector: {} }, health: { ignore: [{}] } }, 'ignore'],
  ['an empty observe', { observe: {} }, 'observe needs'],
  [
    'a probe of no type',
    { observe: { selector: {} }, health: { probes: [{ name: 'a' }] } },
    'exactly one of',
  ],
  ['a bad duration', { observe: { selector: {} }, health: { brokenAfter: '5' } }, 'brokenAfter'],
  [
    '101 probes',
    {
      observe: { selector: {} },
      health: { probes: Array.from({ length: 101 }, (_, i) => ({ name: `p${i}`, cel: { rule: 'true' } })) },
    },
    'at most 100',
  ],
])('kubectl apply rejects %s', async ([, spec, message]) => {
  await expect(cluster.apply(bundleDeployment('rejected', spec))).rejects.toThrow(message);
});
