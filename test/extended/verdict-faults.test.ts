import { expect, test } from 'vitest';
import { API_VERSION } from '../../src/api/names.js';
import { pause } from '../../src/kube/backoff.js';
import { microTime } from '../../src/kube/lease.js';
import {
  bundleDeployment,
  configMap,
  inlineBundle,
  observing,
  verdictIs,
  verdictsIn,
  widget,
  widgetCrd,
} from '../support/bundles.js';
import type { ControllerProcess } from '../support/controller.js';
import { deployment, deploymentStatus } from '../support/deployment.js';
import { useProxiedCluster } from '../support/proxied.js';
import { watchOf, type Call } from '../support/proxy-call.js';

const { cluster, admin, proxy, start, startPair, inject } = useProxiedCluster();

const isListOf = (name: string) => (call: Call) =>
  !call.watch && call.query.get('fieldSelector') === `metadata.name=${name}`;
const listsOf = (name: string) => proxy.calls.filter(isListOf(name));

const HOUR = 3_600_000;
const isFresh = (lease: string) => `now - timestamp(${lease}.spec.renewTime) < duration('1h')`;

function renewLease(name: string, time = Date.now()) {
  return admin.apply({
    apiVersion: 'coordination.k8s.io/v1',
    kind: 'Lease',
    metadata: { name, namespace: 'default' },
    spec: { renewTime: microTime(new Date(time)) },
  });
}

/**
 * Gives the controller an expired copy of a Lease and hides the renewal from its watch, so that only a new read can
 * show it the truth. The Lease is backdated and the read is held, so nothing depends on how fast the machine is.
 */
async function missRenewal({ logs }: ControllerProcess, name: string) {
  const hold = inject(isListOf(name), { hold: 'request' });
  await renewLease(name, Date.now() - 2 * HOUR);
  await expect.poll(() => hold.hits).not.toEqual([]);
  const stall = proxy.stall(watchOf('leases'));
  await renewLease(name);
  hold.lift();
  const lastEvaluation = () =>
    logs()
      .split('\n')
      .findLast((line) => line.includes(`"name":"${name}"`) && line.includes('"msg":"evaluated"'));
  await expect.poll(lastEvaluation).not.toMatch(/Lease|ConfigMap/);
  stall.resume();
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

test('soon asks again after one failed request for the checks of the API server', async () => {
  const failure = inject(({ path }) => path === '/readyz', { status: 500 });
  await start();
  await admin.apply(bundleDeployment('plane', { observe: { cluster: {} } }));
  await cluster.until('plane', verdictIs('Unknown', "the API server's checks"));
  failure.lift();
  // Less than the minute for which a lasting failure stands.
  await cluster.until('plane', ({ health }) => health?.state !== 'Unknown', 45_000);
  await admin.delete(observing('plane', []));
});

test('asks the API server each time that the clock alone would break an object', async () => {
  const controller = await start('--log-level=debug');
  const lease = await renewLease('pulse');
  const cel = { rule: isFresh('self') };
  const health = { probes: [{ name: 'alive', selector: { kind: 'Lease' }, cel }] };
  await admin.apply(observing('pulse', [lease], { health }));
  await cluster.until('pulse', verdictIs('Healthy'));
  const statuses = await cluster.record('pulse');

  // With another member still loading, the good news of the first answer is not worth a write.
  const loading = inject(({ resource }) => resource === 'serviceaccounts', { hold: 'request' });
  const slow = { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'slow' } };
  await admin.apply(observing('pulse', [lease, slow], { health }));
  await expect.poll(() => loading.hits).not.toEqual([]);
  await missRenewal(controller, 'pulse');
  await missRenewal(controller, 'pulse');
  expect(verdictsIn(statuses)).not.toContain('Broken');
  await admin.delete(observing('pulse', []));
});

test('an answer that waits for a slower one is not judged by a later clock', async () => {
  await start();
  const members = [
    await renewLease('brief'),
    await admin.apply(configMap('sibling', {}, { namespace: 'default' })),
  ];
  const cel = { rule: `objects.exists(o, o.kind == 'Lease' && ${isFresh('o')})` };
  const health = { probes: [{ name: 'served', selector: { kind: 'ConfigMap' }, cel }] };
  await admin.apply(observing('brief', members, { health }));
  await cluster.until('brief', verdictIs('Healthy'));
  const statuses = await cluster.record('brief');

  const [lease, sibling] = ['brief', 'sibling'].map((name) => inject(isListOf(name), { hold: 'request' }));
  await renewLease('brief', Date.now() - 2 * HOUR);
  await expect.poll(() => lease.hits.length && sibling.hits.length).not.toBe(0);
  proxy.stall(watchOf('leases'));
  // The Lease that is read has two seconds left. It is renewed in time, but the watch does not show that.
  await renewLease('brief', Date.now() - HOUR + 2000);
  lease.lift();
  await pause(1000);
  await renewLease('brief');
  await pause(1500);
  sibling.lift();
  await pause(1000);
  await admin.apply(observing('brief', members, { health: { ...health, progressDeadline: '1h' } }));
  await cluster.until('brief', verdictIs('Healthy'));
  expect(verdictsIn(statuses)).not.toContain('Broken');

  await renewLease('brief', Date.now() - HOUR + 1000);
  proxy.cut(watchOf('leases'));
  await cluster.until('brief', verdictIs('Broken'));
  await admin.delete(observing('brief', []));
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

test('asks for the other objects too when a probe compares them with the clock', async () => {
  const controller = await start('--log-level=debug');
  const members = [
    await renewLease('beat'),
    await admin.apply(configMap('listener', {}, { namespace: 'default' })),
  ];
  const rule = `objects.exists(o, o.kind == 'Lease' && ${isFresh('o')})`;
  const health = { probes: [{ name: 'alive', selector: { kind: 'ConfigMap' }, cel: { rule } }] };
  await admin.apply(observing('beat', members, { health }));
  await cluster.until('beat', verdictIs('Healthy'));
  const statuses = await cluster.record('beat');
  await missRenewal(controller, 'beat');
  await missRenewal(controller, 'beat');
  expect(verdictsIn(statuses)).not.toContain('Broken');
  await admin.delete(observing('beat', []));
});

test('reports a failure and a recovery that several unchanged objects share', async () => {
  await start();
  const inDefault = { namespace: 'default' };
  const members = await Promise.all([
    admin.apply(configMap('switch', { on: 'yes' }, inDefault)),
    admin.apply({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'lamp', ...inDefault } }),
    admin.apply({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'lamp', ...inDefault } }),
  ]);
  // If the answers arrive one after another, each could prompt a new read of the others, for ever.
  inject(({ resource, watch }) => resource === 'secrets' && !watch, { delayMs: 100 });
  const cel = { rule: "objects.exists(o, o.?data.on.orValue('') == 'yes')" };
  await admin.apply(observing('lamps', members, { health: { probes: [{ name: 'on', cel }] } }));
  await cluster.until('lamps', verdictIs('Healthy'));
  await admin.apply(configMap('switch', { on: 'no' }, inDefault));
  await cluster.until(
    'lamps',
    ({ health }) => health?.state === 'Broken' && health.objects === '0/3',
    20_000,
  );
  await admin.apply(configMap('switch', { on: 'yes' }, inDefault));
  await cluster.until('lamps', verdictIs('Healthy'), 20_000);
});

test('backs off from a status write that keeps failing, and does not read the object again for each', async () => {
  await start();
  const up = configMap('unwritten', { state: 'up' }, { namespace: 'default' });
  const probes = [{ name: 'up', fieldEquals: { path: '.data.state', value: 'up' } }];
  await admin.apply(observing('unwritten', [await admin.apply(up)], { health: { probes } }));
  await cluster.until('unwritten', verdictIs('Healthy'));
  const refusal = inject(({ name, subresource }) => name === 'unwritten' && subresource, { status: 403 });
  const before = listsOf('unwritten').length;
  await admin.apply({ ...up, data: { state: 'down' } });
  await expect.poll(() => refusal.hits.length).toBeGreaterThan(5);
  // Only its metadata is watched, so the change itself takes one read.
  expect(listsOf('unwritten').length - before).toBe(1);
  refusal.lift();
  await cluster.until('unwritten', verdictIs('Broken'));
});
