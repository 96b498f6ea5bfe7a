import { expect, onTestFinished, test } from 'vitest';
import { API_VERSION, DEFAULT_NAMESPACE } from '../../src/api/names.js';
import { refOf, type KubeObject } from '../../src/api/object.js';
import { microTime } from '../../src/kube/lease.js';
import {
  bundleDeployment,
  configMap,
  inlineBundle,
  installStateIs,
  verdictIs,
  verdictsIn,
  widget,
  widgetCrd,
} from '../support/bundles.js';
import { startController } from '../support/controller.js';
import { deployment, deploymentStatus } from '../support/deployment.js';
import { useProxiedCluster } from '../support/proxied.js';
import type { Call } from '../support/proxy-call.js';

const { cluster, admin, proxy, start, inject } = useProxiedCluster();
const succeeded = installStateIs('InstallationSucceeded');

/** A leader that reaches the API server directly, and a warm standby behind the proxy. Gives the hand-over. */
async function startPair() {
  const leader = await startController(cluster, { args: ['--leader-elect'] });
  await expect.poll(() => leader.logs()).toContain('became the leader');
  const standby = await start('--leader-elect');
  await standby.ready();
  onTestFinished(async () => {
    await standby.stop();
  });
  return async () => {
    await leader.stop();
    await expect.poll(() => standby.logs()).toContain('became the leader');
  };
}

const watchOf = (resource: string) => (call: Call) => call.watch && call.resource === resource;
const listsOf = (name: string) =>
  proxy.calls.filter(({ watch, query }) => !watch && query.get('fieldSelector') === `metadata.name=${name}`);

function observing(name: string, members: KubeObject[], spec: object = {}) {
  const objects = members.map((member) => ({ ...refOf(member), namespace: 'default' }));
  return bundleDeployment(name, { observe: { objects }, ...spec });
}

async function install(name: string, objects: object[]) {
  await admin.apply(inlineBundle(name, objects));
  return cluster.until(name, succeeded);
}

test('writes a verdict again after a conflict that no change explains', async () => {
  await start();
  const object = await admin.apply(configMap('refused', {}, { namespace: 'default' }));
  await admin.apply(observing('refused', [object]));
  await cluster.until('refused', verdictIs('Healthy'));
  const conflict = inject(({ name, subresource }) => name === 'refused' && subresource, { status: 409 });
  await admin.delete(object);
  await expect.poll(() => conflict.hits).not.toEqual([]);
  conflict.lift();
  await cluster.until('refused', verdictIs('Broken'), 20_000);
});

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

test('does not miss the objects of a new CRD because their kind was absent a moment ago', async () => {
  await start();
  const group = 'late.example.com';
  await admin.apply(observing('early', [widget(group, 'awaited')]));
  await cluster.until('early', verdictIs('Progressing', 'does not exist yet'));
  const statuses = await cluster.record('late');
  await admin.apply(inlineBundle('late', [widgetCrd(group), widget(group, 'brought')]));
  await cluster.until('late', verdictIs('Healthy'));
  expect(verdictsIn(statuses)).not.toContain('Broken');
});

test('asks the API server each time that the clock alone would break an object', async () => {
  await start();
  const lease = {
    apiVersion: 'coordination.k8s.io/v1',
    kind: 'Lease',
    metadata: { name: 'pulse', namespace: 'default' },
  };
  const renew = () => admin.apply({ ...lease, spec: { renewTime: microTime(new Date()) } });
  const renewals = setInterval(() => void renew(), 200);
  onTestFinished(() => clearInterval(renewals));
  const cel = { rule: "now - timestamp(self.spec.renewTime) < duration('4s')" };
  const health = { probes: [{ name: 'alive', selector: { kind: 'Lease' }, cel }] };
  await admin.apply(observing('pulse', [await renew()], { health }));
  await cluster.until('pulse', verdictIs('Healthy'));
  const statuses = await cluster.record('pulse');

  // With another member still loading, the good news of the first answer is not worth a write.
  inject(({ resource }) => resource === 'serviceaccounts', { hold: 'request' });
  const slow = { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'slow' } };
  await admin.apply(observing('pulse', [lease, slow], { health }));
  proxy.stall(watchOf('leases'));
  const before = listsOf('pulse').length;
  await expect.poll(() => listsOf('pulse').length - before).toBeGreaterThanOrEqual(2);
  expect(verdictsIn(statuses)).toEqual(['Healthy']);
  await admin.delete(observing('pulse', []));
});

test("a new leader with a stalled watch does not clear its predecessor's alarm", async () => {
  const object = await admin.apply(configMap('lost', {}, { namespace: 'default' }));
  await admin.apply(observing('lost', [object]));
  const handOver = await startPair();
  await cluster.until('lost', verdictIs('Healthy'));
  proxy.stall(watchOf('configmaps'));
  await admin.delete(object);
  await cluster.until('lost', verdictIs('Broken'));
  const statuses = await cluster.record('lost');
  await handOver();
  await admin.apply(observing('lost', [object], { health: { progressDeadline: '1h' } }));
  await cluster.until('lost', (status) => status.observedGeneration === 2);
  expect(verdictsIn(statuses)).toEqual(['Broken']);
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
  await admin.delete(inlineBundle('behind', []));
  const from = controller.logs().length;
  refusal.lift();
  await expect.poll(() => controller.logs().slice(from)).toMatch(/"name":"behind".*(is gone|recreated)/);
  expect(await admin.get(object)).toBeUndefined();
});

test('reports the recovery of one object, after a failed write, while another stays Broken', async () => {
  await start();
  const group = 'pair.example.com';
  await cluster.apply(widgetCrd(group));
  await cluster.kubectl('wait', '--for=condition=Established', `crd/widgets.${group}`);
  const members = ['first', 'second'].map((name) => widget(group, name, { namespace: 'default' }));
  await admin.apply(observing('pair', await Promise.all(members.map((each) => admin.apply(each)))));
  await cluster.until('pair', verdictIs('Healthy'));
  await Promise.all(members.map((each) => admin.delete(each)));
  await cluster.until('pair', ({ health }) => health?.objects === '0/2');

  const failure = inject(({ name, subresource }) => name === 'pair' && subresource, { status: 500 });
  await admin.apply(members[0]!);
  await expect.poll(() => failure.hits, { timeout: 20_000 }).not.toEqual([]);
  failure.lift();
  await cluster.until('pair', ({ health }) => health?.objects === '1/2', 20_000);
});

test('reports a workload that is already down when a selector first finds it', async () => {
  await start();
  const matchLabels = { found: 'down' };
  const metadata = { name: 'down', namespace: 'default', labels: matchLabels };
  const object = await admin.apply({ ...deployment('down'), metadata });
  await admin.patch(object, { status: deploymentStatus({ available: 0 }) }, '/status');
  await admin.apply(bundleDeployment('down', { observe: { selector: { matchLabels } } }));
  await cluster.until('down', verdictIs('Broken', 'Available=False'), 20_000);
});

test("writes a ProbeSet's condition again after a conflict that no change explains", async () => {
  await start();
  const conflict = inject(({ resource, subresource }) => resource === 'probesets' && subresource, {
    status: 409,
  });
  const spec = { bundleSelector: { matchLabels: { none: 'such' } }, probes: [] };
  const set = await admin.apply({
    apiVersion: API_VERSION,
    kind: 'ProbeSet',
    metadata: { name: 'set' },
    spec,
  });
  await expect.poll(() => conflict.hits).not.toEqual([]);
  conflict.lift();
  await expect
    .poll(() => admin.get(set))
    .toMatchObject({ status: { conditions: [{ type: 'Valid', status: 'True' }] } });
});
