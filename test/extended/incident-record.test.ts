import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { beforeAll, beforeEach, expect, test } from 'vitest';
import { API_VERSION, DEFAULT_NAMESPACE } from '../../src/api/names.js';
import { pause } from '../../src/kube/backoff.js';
import { untilEstablished } from '../../src/sandbox/crds.js';
import { packagePath } from '../../src/sandbox/package.js';
import { namespace, observing, verdictIs } from '../support/bundles.js';
import { runCli } from '../support/cli.js';
import { incidentsOf } from '../support/incidents.js';
import { metricsOf } from '../support/operations.js';
import { useProxiedCluster } from '../support/proxied.js';
import { startReceiver, type Receiver } from '../support/receiver.js';
import { servingDeployment, setAvailable } from '../support/serving.js';

const { cluster, admin, start, inject } = useProxiedCluster();
let receiver: Receiver;

const run = (...args: string[]) => start('--notify-after=0s', `--notify-url=${receiver.url}`, ...args);
const told = (bundle: string, { accepted } = receiver) =>
  accepted.filter(({ bundles }) => bundles.includes(bundle)).map(({ state }) => state);
const states = async (bundle: string) =>
  (await incidentsOf(cluster, bundle)).map(({ status }) => status.state);
const json = async (...args: string[]) => JSON.parse((await runCli(cluster, ...args, '-o', 'json')).stdout);

/** A Healthy bundle of one Deployment. Gives the function that takes that down, or brings it back. */
async function application(name: string, labels = {}) {
  const web = await servingDeployment(admin, name);
  await admin.apply({ ...observing(name, [web]), metadata: { name, labels } });
  await cluster.until(name, verdictIs('Healthy'));
  return async (isUp: boolean) => {
    await setAvailable(admin, web, Number(isUp));
    await cluster.until(name, verdictIs(isUp ? 'Healthy' : 'Broken'));
  };
}

beforeAll(() => cluster.apply(namespace(DEFAULT_NAMESPACE)));
beforeEach(async () => {
  receiver = await startReceiver(cluster);
  await cluster.kubectl('delete', 'bd,incidents', '--all');
});

test.for(['request', 'reply'] as const)(
  'the record survives a kill at the %s of each write',
  async (moment) => {
    const name = `killed-${moment}`;
    let controller = await run();
    const setUp = await application(name);
    const holdNext = (skipped: number) =>
      inject(({ resource, method }) => resource === 'incidents' && method === 'PATCH' && skipped-- <= 0, {
        hold: moment,
      });
    const recorded = async () =>
      (await incidentsOf(cluster, name)).map(({ status }) => status.record.deliveries[0]);
    // A write whose reply is held has been made. One whose request is held is made again, and is let through then.
    const again = Number(moment === 'request');
    let held = holdNext(0);
    let kills = 0;
    const killAtEachWriteUntil = async (isDone: (delivery: any) => unknown) => {
      const isOver = async () => (await recorded()).some(isDone);
      while (!(await isOver())) {
        await expect.poll(async () => held.hits.length > 0 || isOver()).toBe(true);
        if (held.hits.length === 0) return;
        await pause(200);
        await controller.stop('SIGKILL');
        kills++;
        held.lift();
        held = holdNext(again);
        controller = await run();
      }
    };
    await setUp(false);
    await killAtEachWriteUntil(({ level }) => level);
    await setUp(true);
    await killAtEachWriteUntil(({ ended }) => ended);

    // Of the four writes, two can fall together after a restart.
    expect(kills).toBeGreaterThanOrEqual(3);
    expect(await states(name)).toEqual(['Resolved']);
    expect(told(name).join(' ')).toMatch(again ? /^(broken )+recovered( recovered)?$/ : /^broken recovered$/);
    expect(new Set(receiver.accepted.map(({ incident }) => incident)).size).toBe(1);
  },
);

test('a graceful restart waits for a slow receiver, and one that was down hears later', async () => {
  const first = await run('--leader-elect');
  const [setSlow, setMissed] = [await application('slow'), await application('missed')];
  receiver.delayMs = 4000;
  await setSlow(false);
  await expect.poll(() => told('slow')).toEqual(['broken']);
  await first.stop();

  Object.assign(receiver, { delayMs: 0, status: 503 });
  const second = await run('--leader-elect');
  await setMissed(false);
  await expect.poll(() => states('missed')).toEqual(['Open']);
  await setMissed(true);
  await expect.poll(() => states('missed')).toEqual(['Resolved']);
  await second.stop();
  receiver.status = 200;
  const third = await run('--leader-elect');
  await expect.poll(() => told('missed')).toEqual(['broken', 'recovered']);
  expect(told('slow')).toEqual(['broken']);
  await third.stop();
});

test('each team has its channel, a refusal is reported once, and the commands show the record', async () => {
  const [shop, refusing, beats] = await Promise.all([1, 2, 3].map(() => startReceiver(cluster)));
  refusing!.status = 400;
  const config = join(cluster.directory, 'receivers.json');
  const receivers = [
    { url: shop!.url, labels: { team: 'shop' } },
    { name: 'refusing', url: refusing!.url },
  ];
  writeFileSync(config, JSON.stringify({ receivers }));
  const controller = await run(
    '--leader-elect',
    `--notify-config=${config}`,
    '--cluster-name=prod',
    `--heartbeat-url=${beats!.url}`,
  );
  const [setCart, setBlog] = [await application('cart', { team: 'shop' }), await application('blog')];
  await Promise.all([setCart(false), setBlog(false)]);
  await expect
    .poll(() => [told('cart'), told('blog'), refusing!.refused])
    .toEqual([['broken'], ['broken'], 2]);
  expect(shop!.accepted).toMatchObject([
    { bundles: ['cart'], severity: 'critical', cluster: 'prod', labels: { team: 'shop' } },
  ]);
  const { incident } = shop!.accepted[0];
  await expect
    .poll(() => metricsOf(controller))
    .toContain('bundle_health_notifications_total{receiver="refusing",result="refused"} 2');
  expect(await metricsOf(controller)).toContain(
    `bundle_health_incident{incident="${incident}",name="cart",severity="critical"} 1`,
  );
  await setCart(true);
  await expect.poll(() => told('cart', shop)).toEqual(['broken', 'recovered']);

  expect(await json('incidents')).toMatchObject([
    { state: 'Open', bundles: ['blog'] },
    { name: incident, state: 'Resolved' },
  ]);
  expect(await json('incidents', '-l', 'team=shop', '--since=1d')).toMatchObject([{ name: incident }]);
  expect(await json('incidents', '-n', 'kube-public')).toEqual([]);
  expect((await runCli(cluster, 'incidents', incident)).stdout).toMatch(
    /Resolved, critical[^]*Deployment default\/cart +Outage[^]*Refused +the receiver "refusing"/,
  );
  expect((await runCli(cluster, 'incidents', incident, '-o', 'markdown')).stdout).toMatch(
    /^# Postmortem: `Deployment default\/cart[^]*## Timeline/,
  );
  expect(await runCli(cluster, 'incidents', 'none')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no incident named none'),
  });
  expect(beats!.accepted).not.toEqual([]);
  expect(controller.logs() + (await cluster.kubectl('get', 'incidents', '-o', 'yaml'))).not.toContain(
    'hunter2',
  );

  await controller.stop('SIGKILL');
  const before = (await json('availability', '-l', 'team'))[0];
  expect(before).toMatchObject({ name: 'cart', outages: 1, incidents: [incident] });
  expect(before.availability).toBeLessThan(1);
  expect(before.notWatchedSeconds).toBeGreaterThan(29 * 86_400);
  await expect
    .poll(async () => (await json('availability', '-l', 'team', '--since=5s'))[0])
    .toMatchObject({ availability: null, notWatchedSeconds: 5 });
});

test('deleting a discovered bundle in an outage is no recovery', async () => {
  await run('--discover');
  const web = await servingDeployment(admin, 'found');
  // At a later generation, and with no history, the outage looks like a rollout.
  await cluster.until('default.unmanaged', ({ inventory }) =>
    inventory?.some(({ name, memory }) => name === 'found' && memory?.passed),
  );
  await setAvailable(admin, web, 0);
  const own = async () =>
    (await incidentsOf(cluster, 'default.unmanaged')).filter(
      ({ status }) => status.rootCause.name === 'found',
    );
  await expect.poll(own).toHaveLength(1);
  const refused = inject(({ resource, method }) => resource === 'bundledeployments' && method === 'POST', {
    status: 500,
  });
  await cluster.kubectl('delete', 'bd', 'default.unmanaged');
  await pause(7000);
  refused.lift();
  await cluster.until('default.unmanaged', ({ health }) => health);
  await pause(6000);
  expect(await own()).toMatchObject([{ status: { state: 'Open' } }]);
  expect(told('default.unmanaged')).not.toContain('recovered');
});

test('what 0.3.0 announced is not announced again, and its recoveries are', async () => {
  const before = await start();
  const [setStill] = [await application('still'), await application('mended')];
  await setStill(false);
  await before.stop();
  const rootCause = (name: string) => ({
    reason: 'NotReady',
    kind: 'Deployment',
    namespace: 'default',
    name,
  });
  const announced = Object.fromEntries(
    ['still', 'mended'].map((name) => [name, { rootCause: rootCause(name), summary: '' }]),
  );
  const metadata = { name: 'bundle-health-notifications', namespace: DEFAULT_NAMESPACE };
  const binaryData = { 'announced.json.gz': gzipSync(JSON.stringify(announced)).toString('base64') };
  await cluster.apply({ apiVersion: 'v1', kind: 'ConfigMap', metadata, binaryData });

  await run();
  await expect.poll(() => told('mended')).toEqual(['recovered']);
  expect(await cluster.get('configmap', metadata.name, DEFAULT_NAMESPACE)).toBeUndefined();
  await setStill(true);
  await expect.poll(() => told('still')).toEqual(['recovered']);
  expect(await states('still')).toEqual(['Resolved']);
});

test('resolved incidents are deleted when they are older than --keep-incidents', async () => {
  const ago = (days: number) => new Date(Date.now() - days * 86_400_000).toISOString();
  const stored = (name: string, days: number) => ({
    apiVersion: API_VERSION,
    kind: 'Incident',
    metadata: { name },
    status: {
      state: 'Resolved',
      severity: 'critical',
      since: ago(days + 1),
      resolvedAt: ago(days),
      bundles: ['old'],
    },
  });
  await cluster.apply([stored('recent', 34), stored('expired', 36)]);
  await run();
  await expect
    .poll(async () => (await incidentsOf(cluster, 'old')).map(({ metadata }) => metadata.name))
    .toEqual(['recent']);
  expect(receiver.accepted).toEqual([]);
});

test('without the CRD it judges and pages, says what to apply, and records once that is done', async () => {
  await cluster.kubectl('delete', 'crd', 'incidents.core.rukpak.io');
  const controller = await run();
  await controller.ready();
  await (
    await application('early')
  )(false);
  await expect.poll(() => told('early')).toEqual(['broken']);
  expect(controller.logs()).toContain('bundle-health crds | kubectl apply');
  expect((await runCli(cluster, 'incidents')).stderr).toContain('no Incident kind');

  await cluster.kubectl('apply', '--server-side', '-f', packagePath('crds/crds.yaml'));
  await untilEstablished(cluster.transport);
  await expect.poll(() => states('early')).toEqual(['Open']);
  expect(told('early')).toEqual(['broken']);
});
