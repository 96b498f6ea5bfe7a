import { expect, test } from 'vitest';
import { DEFAULT_NAMESPACE } from '../../src/api/names.js';
import { pause } from '../../src/kube/backoff.js';
import {
  bundleDeployment,
  configMap,
  inlineBundle,
  installStateIs,
  namespace,
  observing,
  verdictIs,
  volumeClaim,
} from '../support/bundles.js';
import { deployment } from '../support/deployment.js';
import { succeeded } from '../support/installing.js';
import { metricsOf } from '../support/operations.js';
import { useProxiedCluster } from '../support/proxied.js';
import { watchOf, type Call } from '../support/proxy-call.js';

const { cluster, admin, proxy, start, install, inject } = useProxiedCluster();

test('deletes the stored content of the old version even if that fails at first', async () => {
  await start();
  const stored = () =>
    admin.list({ apiVersion: 'v1', kind: 'Secret' }, DEFAULT_NAMESPACE, 'core.rukpak.io/content-of=tidy');
  await install('tidy', [configMap('one')]);
  const refusal = inject(({ method, resource }) => method === 'DELETE' && resource === 'secrets', {
    status: 403,
  });
  await install('tidy', [configMap('two')]);
  await expect.poll(() => refusal.hits).not.toEqual([]);
  refusal.lift();
  await expect.poll(stored, { timeout: 20_000 }).toHaveLength(1);
});

test('does not prune an object that took the name of its own while the request was on its way', async () => {
  await start();
  await install('swap', [configMap('stays'), configMap('dropped')]);
  const hold = inject(({ method, name }) => method === 'DELETE' && name === 'dropped', { hold: 'request' });
  await admin.apply(inlineBundle('swap', [configMap('stays')]));
  await expect.poll(() => hold.hits).not.toEqual([]);
  const stranger = configMap('dropped', {}, { namespace: 'swap' });
  await admin.delete(stranger);
  const { metadata } = await admin.create(stranger);
  hold.lift();
  await cluster.until('swap', succeeded);
  expect((await admin.get(stranger))?.metadata.uid).toBe(metadata.uid);
});

test('does not put back an object for a bundle that only its stalled watch still shows', async () => {
  const controller = await start();
  const object = configMap('leftover', {}, { namespace: 'behind' });
  await install('behind', [object]);
  await cluster.until('behind', verdictIs('Healthy'));
  const refusal = inject(({ method, name }) => method === 'PATCH' && name === 'leftover', { status: 403 });
  await admin.delete(object);
  await expect.poll(() => refusal.hits).not.toEqual([]);
  proxy.stall(watchOf('bundledeployments'));
  expect(await metricsOf(controller)).toContain('"behind"');
  await admin.delete(inlineBundle('behind', []));
  refusal.lift();
  // The read that comes before putting anything back finds the bundle deleted, and the controller then forgets it.
  await expect.poll(() => metricsOf(controller)).not.toContain('"behind"');
  expect(await admin.get(object)).toBeUndefined();
});

test('uninstalls by the last spec, though a write finds the bundle deleted before the watch brings that spec', async () => {
  const controller = await start();
  const [claim, trigger] = [volumeClaim('data'), configMap('trigger', {}, { namespace: 'edited' })];
  await install('edited', [claim, trigger], { deletionPolicy: 'DeleteAll' });
  const stalled = proxy.stall(watchOf('bundledeployments'));
  await admin.delete(
    await admin.apply(inlineBundle('edited', [claim, trigger], { deletionPolicy: 'KeepData' })),
  );
  await admin.delete(trigger);
  await expect.poll(() => metricsOf(controller)).not.toContain('"edited"');
  // Time enough for an uninstall by the old spec.
  await pause(3000);
  stalled.resume();
  await expect.poll(() => controller.logs(), { timeout: 20_000 }).toMatch(/"name":"edited".*"uninstalled"/);
  const kept = await cluster.get('persistentvolumeclaim', 'data', 'edited');
  expect(kept.metadata.deletionTimestamp).toBeUndefined();
});

test('does not take over an object that took the name of its own while the apply was on its way', async () => {
  await start();
  await install('usurped', [configMap('taken', { v: '1' })]);
  const hold = inject(({ method, name }) => method === 'PATCH' && name === 'taken', { hold: 'request' });
  await admin.apply(inlineBundle('usurped', [configMap('taken', { v: '2' })]));
  await expect.poll(() => hold.hits).not.toEqual([]);
  const stranger = configMap('taken', { v: 'theirs' }, { namespace: 'usurped' });
  await admin.delete(stranger);
  const created = await admin.create(stranger);
  hold.lift();
  await cluster.until(
    'usurped',
    ({ install }) => install?.failure?.message.includes('set spec.adopt'),
    20_000,
  );
  expect(await admin.get(stranger)).toEqual(created);
});

test('does not take over an object that someone else creates during a first install', async () => {
  await start();
  await admin.apply(namespace('raced'));
  const hold = inject(({ method, name }) => method === 'PATCH' && name === 'contested', { hold: 'request' });
  await admin.apply(inlineBundle('raced', [configMap('contested', { v: 'ours' })]));
  await expect.poll(() => hold.hits).not.toEqual([]);
  const created = await admin.create(configMap('contested', { v: 'theirs' }, { namespace: 'raced' }));
  hold.lift();
  await cluster.until('raced', installStateIs('InstallFailed', 'set spec.adopt'));
  await install('raced', [configMap('another')]);
  expect(await admin.get(created)).toEqual(created);
});

test('only uses a Namespace that someone else creates during an install', async () => {
  await start();
  const hold = inject(({ method, resource }) => method === 'PATCH' && resource === 'namespaces', {
    hold: 'request',
  });
  await admin.apply(inlineBundle('lodger', [configMap('a')], { deletionPolicy: 'DeleteAll' }));
  await expect.poll(() => hold.hits).not.toEqual([]);
  const created = await admin.create(namespace('lodger'));
  hold.lift();
  await cluster.until('lodger', succeeded);
  expect(await admin.get(created)).toEqual(created);
});

test.for([
  ['someone else', 'stranger', {}],
  [
    'a restore',
    'late',
    { 'core.rukpak.io/owner-kind': 'BundleDeployment', 'core.rukpak.io/owner-name': 'late' },
  ],
] as const)('does not overwrite a deleted object that %s puts back first', async ([, name, labels]) => {
  await start();
  await install(name, [configMap('lost', { v: 'ours' }), configMap('next')]);
  await cluster.until(name, verdictIs('Healthy'));
  const hold = inject((call) => call.method === 'PATCH' && call.name === 'lost', { hold: 'request' });
  const theirs = configMap('lost', { v: 'theirs' }, { namespace: name, labels });
  await admin.delete(theirs);
  await expect.poll(() => hold.hits).not.toEqual([]);
  await admin.create(theirs);
  hold.lift();
  // One bundle's reconciles run in turn, so once this is back, the held request has been dealt with.
  const next = configMap('next', {}, { namespace: name });
  await admin.delete(next);
  await expect.poll(() => admin.get(next)).toBeDefined();
  expect((await admin.get(theirs))?.data).toEqual({ v: 'theirs' });
});

test('does not take back a half-made upgrade because its source cannot be watched', async () => {
  const controller = await start();
  await admin.apply(namespace(DEFAULT_NAMESPACE));
  const publish = (...items: object[]) => {
    const files = { 'all.json': JSON.stringify({ apiVersion: 'v1', kind: 'List', items }) };
    return admin.apply(configMap('halfway', files, { namespace: DEFAULT_NAMESPACE }));
  };
  const [old, added] = [configMap('old'), configMap('added', {}, { namespace: 'default' })];
  await publish(old);
  const source = { type: 'configMaps', configMaps: [{ configMap: { name: 'halfway' } }] };
  await admin.apply(bundleDeployment('halfway', { installNamespace: 'default', source }));
  await cluster.until('halfway', succeeded);
  await publish(old, added, deployment('invalid', { replicas: -1 }));
  await cluster.until('halfway', installStateIs('UpgradeFailed'));

  inject(watchOf('configmaps'), { status: 403 });
  proxy.cut(watchOf('configmaps'));
  await cluster.until('halfway', ({ health }) => health?.state === 'Unknown');
  const from = controller.logs().length;
  await expect
    .poll(() => controller.logs().slice(from), { timeout: 20_000 })
    .toMatch(/"name":"halfway".*reconcile failed/);
  expect(await admin.get(added)).toBeDefined();
  await admin.delete(bundleDeployment('halfway', {}));
});

test('does not let objects go for a spec that only its stalled watch still shows', async () => {
  const object = configMap('held', {}, { namespace: 'undecided' });
  const first = await start();
  await install('undecided', [object]);
  await first.stop();
  await admin.apply(observing('undecided', [object]));

  // The next controller lists the bundle while it has no source, and may lead only once the source is back.
  const election = inject(({ resource }) => resource === 'leases', { status: 500 });
  inject(watchOf('bundledeployments'), { hold: 'request' });
  await (await start('--leader-elect')).ready();
  const { metadata } = await admin.apply(inlineBundle('undecided', [object]));
  const before = await admin.get(object);
  election.lift();
  await cluster.until('undecided', (status) => status.observedGeneration === metadata.generation);
  expect(await admin.get(object)).toEqual(before);
  expect(
    proxy.calls.filter(
      ({ method, query }) => method === 'DELETE' && query.get('labelSelector')?.includes('undecided'),
    ),
  ).toEqual([]);
});

test('upgrades an object that never holds still, as long as it is the same object', async () => {
  await start();
  await install('restless', [configMap('busy', { v: '1' })]);
  const object = configMap('busy', {}, { namespace: 'restless' });
  const { uid } = (await admin.get(object))!.metadata;
  const isApply = ({ method, name }: Call) => method === 'PATCH' && name === 'busy';
  inject((call) => isApply(call) && call.body.includes('resourceVersion'), { status: 409 });
  await install('restless', [configMap('busy', { v: '2' })]);
  expect(JSON.parse(proxy.calls.findLast(isApply)!.body).metadata.uid).toBe(uid);
  expect((await admin.get(object))?.data).toEqual({ v: '2' });
});

test('tries again to delete the record of an uninstall that meets a conflict', async () => {
  await start();
  await install('conflicted', [configMap('conflicted')]);
  const records = () =>
    admin.list(
      { apiVersion: 'v1', kind: 'ConfigMap' },
      DEFAULT_NAMESPACE,
      'core.rukpak.io/uninstall-of=conflicted',
    );
  expect(await records()).toHaveLength(1);
  const conflict = inject(({ method, name }) => method === 'DELETE' && name?.endsWith('.uninstall'), {
    status: 409,
  });
  await admin.delete(inlineBundle('conflicted', []));
  await expect.poll(() => conflict.hits).not.toEqual([]);
  conflict.lift();
  await expect.poll(records, { timeout: 15_000 }).toEqual([]);
});
