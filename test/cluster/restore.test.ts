import { cp, rm } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { refOf } from '../../src/api/object.js';
import { Admin } from '../support/admin.js';
import { bundleDeployment, configMap, verdictIs } from '../support/bundles.js';
import { useCluster } from '../support/cluster.js';
import { startController } from '../support/controller.js';

const cluster = useCluster({ controlPlaneOnly: true });
const admin = new Admin(cluster);

async function offline(action: (data: string) => Promise<void>) {
  await cluster.stopApiServer();
  await cluster.withEtcdStopped(action);
  await cluster.startApiServer();
}

test('follows the cluster back in time when etcd is restored, with no restart', async () => {
  const controller = await startController(cluster, { args: ['--leader-elect'] });
  const [first, second] = [
    configMap('first', {}, { namespace: 'default' }),
    configMap('second', {}, { namespace: 'default' }),
  ];
  const observing = (name: string, ...objects: (typeof first)[]) =>
    admin.apply(bundleDeployment(name, { observe: { objects: objects.map(refOf) } }));
  await admin.apply(first);
  await observing('old', first);
  await cluster.until('old', verdictIs('Healthy'));
  await offline((data) => cp(data, `${data}.backup`, { recursive: true }));

  // Far enough ahead that the restored cluster does not reach these versions again by itself.
  for (let i = 0; i < 500; i++) await admin.apply({ ...second, data: { count: String(i) } });
  await observing('old', first, second);
  await observing('new', second);
  for (const name of ['old', 'new']) await cluster.until(name, verdictIs('Healthy'));

  await offline(async (data) => {
    await rm(data, { recursive: true });
    await cp(`${data}.backup`, data, { recursive: true });
  });
  await admin.delete(first);
  const { health } = await cluster.until('old', verdictIs('Broken', 'default/first: is missing'));
  expect(health?.objects).toBe('0/1');
  const metrics = await (await fetch(`${controller.metricsUrl}/metrics`)).text();
  expect(metrics).toContain('name="old"');
  expect(metrics).not.toContain('name="new"');
});
