import { test } from 'vitest';
import { packagePath } from '../../src/sandbox/package.js';
import { bundleDeployment, inlineBundle, verdictIs, verdictsIn } from '../support/bundles.js';
import { verdictsSinceBroken } from '../support/incidents.js';
import { useRealCluster } from './cluster.js';
import { webServer } from './workloads.js';

const cluster = useRealCluster();

test.concurrent(
  'the combo bundle breaks when its nodes are drained, and recovers when they return',
  async ({ expect }) => {
    const pool = await cluster.addPool('drained', 2);
    const nodes = pool.nodes.map(({ name }) => name);
    await pool.addNamespace('combo');
    // From a ConfigMap, since the controller as installed reaches no registry here.
    const manifests = `--from-file=${packagePath('examples/combo/manifests')}`;
    await cluster.kubectl('create', 'configmap', 'combo', '-n', 'bundle-health-system', manifests);
    const source = { type: 'configMaps', configMaps: [{ configMap: { name: 'combo' }, path: 'manifests' }] };
    await cluster.apply(bundleDeployment('combo', { source }));
    await cluster.until('combo', verdictIs('Healthy'), 180_000);
    const statuses = await cluster.record('combo');

    await cluster.kubectl('drain', ...nodes, '--timeout=120s');
    await cluster.until('combo', verdictIs('Broken', 'Unschedulable'));
    expect(await cluster.kubectl('get', 'bd', 'combo')).toContain('InstallationBroken');

    await cluster.kubectl('uncordon', ...nodes);
    await expect.poll(() => verdictsIn(statuses)).toEqual(['Healthy', 'Broken', 'Healthy']);
    expect(await cluster.kubectl('get', 'bd', 'combo')).toContain('InstallationSucceeded');
  },
);

test.concurrent("a node's death breaks its bundle, and the message names the node", async ({ expect }) => {
  const pool = await cluster.addPool('doomed', 1);
  const [node] = pool.nodes;
  await pool.addNamespace('stranded');
  await cluster.apply(inlineBundle('stranded', [webServer()]));
  await cluster.until('stranded', verdictIs('Healthy'), 180_000);
  const statuses = await cluster.record('stranded');

  await node.kill();
  await cluster.until('stranded', verdictIs('Broken', node.name), 180_000);
  await expect.poll(() => verdictsSinceBroken(statuses)).toEqual(['Broken']);
});
