import { cp, rm } from 'node:fs/promises';
import { expect, onTestFinished, test } from 'vitest';
import { refOf } from '../../src/api/object.js';
import { Informer } from '../../src/kube/informer.js';
import { Admin, resourceOf } from '../support/admin.js';
import { bundleDeployment, configMap, inlineBundle, job, namespace, verdictIs } from '../support/bundles.js';
import { useCluster } from '../support/cluster.js';
import { ownerUids } from '../support/installing.js';
import { startController } from '../support/controller.js';
import { metricsOf } from '../support/operations.js';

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
  const metrics = await metricsOf(controller);
  expect(metrics).toContain('name="old"');
  expect(metrics).not.toContain('name="new"');
});

test('takes back the deletion of an object that a later list has, at the very same version', async () => {
  const object = await admin.apply(configMap('revived', {}, { namespace: 'default' }));
  const informer = new Informer({
    transport: cluster.transport,
    resource: resourceOf(object),
    namespace: 'default',
    keep: (each) => each,
    onError: () => undefined,
  });
  onTestFinished(() => informer.stop());
  const cached = () => informer.get('revived')?.metadata;
  informer.start();
  await expect.poll(cached).toBeDefined();
  const listed = cached();
  informer.markDeleted(object);
  expect(cached()).toHaveProperty('deletionTimestamp');
  informer.start();
  await expect.poll(cached).toEqual(listed);
});

// This cluster has no garbage collector, so the controller always gets to the objects first.
test('replaces old owner references, and recreates what a restore never brings, except a Job', async () => {
  await startController(cluster);
  const bundle = inlineBundle('referenced', [configMap('a', { v: 'manifest' }), configMap('b'), job('once')]);
  const labels = {
    'core.rukpak.io/owner-kind': 'BundleDeployment',
    'core.rukpak.io/owner-name': 'referenced',
  };
  const ownerReferences = [{ ...refOf(bundle), uid: '00000000-0000-0000-0000-000000000000' }];
  await admin.create(namespace('referenced'));
  const object = await admin.create(
    configMap('a', { v: 'edited' }, { namespace: 'referenced', labels, ownerReferences }),
  );
  const { uid } = (await admin.create(bundle)).metadata;
  await cluster.until('referenced', verdictIs('Broken', 'Job referenced/once: is missing'));
  await expect.poll(() => admin.get(configMap('b', {}, { namespace: 'referenced' }))).toBeDefined();
  await cluster.until('referenced', ({ health }) => health?.objects === '3/4');
  const restored = (await admin.get(object))!;
  expect([restored.data, ownerUids(restored)]).toEqual([{ v: 'edited' }, [uid]]);
});
