import { dirname } from 'node:path';
import { beforeAll, expect, inject, test } from 'vitest';
import { DEFAULT_NAMESPACE } from '../../src/api/names.js';
import { untilEstablished } from '../../src/sandbox/crds.js';
import { packagePath } from '../../src/sandbox/package.js';
import { bundleDeployment, verdictIs } from '../support/bundles.js';
import { useCluster } from '../support/cluster.js';
import { startController, type ControllerProcess } from '../support/controller.js';
import { deployment, podTemplate } from '../support/deployment.js';
import { helmDeploy } from '../support/helm.js';
import { notified, pinnedBundle } from '../support/notifications.js';
import { kubeconfigOf } from '../support/operations.js';
import { startReceiver, type Receiver } from '../support/receiver.js';

const FIVE = ['a', 'b', 'c', 'd', 'e'];

const cluster = useCluster({ crds: false });
let receiver: Receiver;
let first: ControllerProcess;
let second: ControllerProcess;

const bd = (...args: string[]) => cluster.exec(process.execPath, [packagePath('dist/cli/main.js'), ...args]);
const sent = () => notified(receiver.accepted);

function helmUpgrade(image: string) {
  const template = podTemplate('web', image, { nodeSelector: { 'kubernetes.io/hostname': 'worker-2' } });
  return helmDeploy(cluster, 'shop/shop', [deployment('web', { template })]);
}

beforeAll(async () => {
  await cluster.kubectl('apply', '-k', packagePath('deploy/overlays/observe-only'));
  await untilEstablished(cluster.transport);
  receiver = await startReceiver(cluster);
  const options = {
    args: ['--observe-only', '--leader-elect', '--notify-after=0s', '--log-level=trace'],
    env: { BUNDLE_HEALTH_NOTIFY_URL: receiver.url },
    kubeconfig: await kubeconfigOf(cluster, 'bundle-health', DEFAULT_NAMESPACE),
  };
  first = await startController(cluster, options);
  await helmUpgrade('app:1');
  await cluster.apply([
    ...FIVE.flatMap((name) => pinnedBundle(name, 'worker-1')),
    ...pinnedBundle('planned', 'worker-1', { team: 'storage' }),
    ...pinnedBundle('removed', 'worker-2'),
    bundleDeployment('shop', { observe: { helmRelease: { name: 'shop', namespace: 'shop' } } }),
  ]);
  for (const name of [...FIVE, 'planned', 'removed', 'shop']) await cluster.until(name, verdictIs('Healthy'));
  second = await startController(cluster, options);
});

// These tell one story, in order. Each sees all that was sent before it, so a repeat fails a later one.

test('silence annotates the bundles that it is given, and refuses what is unclear', async () => {
  const refusals = {
    'silence a': '--for',
    'silence --for=1h': 'say which bundles',
    'silence --for=1h --selector=': 'not a label requirement',
    'silence a --for=0s': 'between 1s',
    'silence a planed --for=1h': 'did you mean planned?',
    'silence -l team=none --for=1h': 'no bundle matches the selector team',
  };
  for (const [line, message] of Object.entries(refusals))
    expect(await bd(...line.split(' ')), line).toEqual({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining(message),
    });

  const { stdout } = await bd('silence', '-l', 'team=storage', '--for=1h', '--reason=new disks');
  const until = /^planned is silenced until (\S+)\n$/.exec(stdout)?.[1];
  await cluster.until('planned', ({ silencedUntil }) => until && silencedUntil === until);
  expect(await cluster.kubectl('get', 'bd', 'planned', '-o', 'wide')).toContain(until);
  expect((await bd('explain', 'planned')).stdout).toContain(`Silenced:  until ${until}: new disks`);
});

test("one node's death is one notification, retried until it is accepted", async () => {
  receiver.status = 503;
  await cluster.kubelet.setNodeReady('worker-1', false);
  await expect.poll(() => receiver.refused).toBeGreaterThan(0);
  receiver.status = 200;
  await expect.poll(sent).toEqual(['broken NodeDown: a b c d e']);
  expect(receiver.accepted[0].text).toMatch(/^5 bundles are Broken \(.*\): `worker-1 is down`\n/);
  const { rootCause } = receiver.accepted[0];
  expect(rootCause).toEqual({ reason: 'NodeDown', kind: 'Node', name: 'worker-1' });
  for (const name of [...FIVE, 'planned'])
    expect((await cluster.bundle(name))?.status?.health).toMatchObject({ state: 'Broken', rootCause });
});

test('explain groups by the cause, and filters', async () => {
  const { code, stdout } = await bd('explain');
  expect(code).toBe(1);
  expect(stdout).toMatch(
    /^6 bundles: worker-1 is down\n {2}Broken for \w+: a, b, c, d, e, planned \(silenced\)\n/,
  );
  expect((await bd('explain', '-l', 'team')).stdout).toContain('1 of 1 bundle matching "team" needs');
  expect(await bd('explain', '-n', 'shop')).toMatchObject({
    code: 0,
    stdout: '1 bundle in the namespace shop, all Healthy.\n',
  });
  expect((await bd('explain', '-n', DEFAULT_NAMESPACE)).stdout).toContain('6 of 8 bundles need');
  expect(await bd('explain', '--as=nobody')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('"nobody"'),
  });
});

test('a new leader repeats nothing, and tells of two unrelated failures and a silence that ran out', async () => {
  await first.stop();
  await helmUpgrade('missing:2');
  await cluster.kubectl('delete', 'deployment', 'removed');
  await bd('silence', 'planned', '--for=1s');
  await expect
    .poll(() => sent().slice(1).sort())
    .toEqual(['broken Deleted: removed', 'broken ImagePull: shop', 'broken NodeDown: planned']);
  expect((await bd('explain', 'removed')).stdout).not.toContain('describe deployment');
});

test('a bad Helm upgrade goes from the notification to a working rollback in one explain', async () => {
  const { text } = receiver.accepted.find(({ bundles }) => bundles.includes('shop'));
  expect(text).toContain('image app:1 → missing:2');
  const { stdout } = await bd(...(/`kubectl bd (explain .*)`/.exec(text)?.[1]?.split(' ') ?? []));
  expect(stdout).toMatch(
    /^Helm release: +shop\/shop, revision 2\nWhat changed: .*image app:1 -> missing:2$/m,
  );
  const commands = stdout.match(/(?<=^ {2})helm .*/gm);
  expect(commands).toEqual(['helm history shop -n shop', 'helm rollback shop 1 -n shop']);
  const script = `PATH=${dirname(inject('helm'))}:$PATH; ${commands?.join(' && ')}`;
  expect(await cluster.exec('sh', ['-c', script])).toMatchObject({ code: 0 });
  await cluster.until('shop', verdictIs('Healthy'));
});

test('each cause has one recovery, whichever leader announced it', async () => {
  await cluster.kubelet.setNodeReady('worker-1', true);
  await cluster.kubectl('delete', 'bd', 'removed');
  await expect
    .poll(() => sent().slice(4).sort())
    .toEqual([
      'recovered Deleted: removed',
      'recovered ImagePull: shop',
      'recovered NodeDown: a b c d e planned',
    ]);
  expect((await bd('explain', '--since=1h', '-n', 'shop')).stdout).toMatch(
    /^Recovered\n {2}shop, \w+ ago, from: /,
  );
});

test('explain notes a workload that was scaled to zero against its manifest', async () => {
  await cluster.kubectl('scale', 'deployment/web', '-n', 'shop', '--replicas=0');
  await expect
    .poll(async () => (await bd('explain', 'shop')).stdout)
    .toContain('Deployment shop/web is scaled to zero, but its manifest asks for 1 replica');
});

test('unsilence removes both annotations', async () => {
  await bd('silence', 'bd/a', '--for=1h', '--reason=work');
  const { stdout } = await bd('unsilence', '--all');
  expect(stdout.trim().split('\n').sort()).toEqual([
    'a is no longer silenced',
    'planned is no longer silenced',
  ]);
  expect(Object.keys((await cluster.bundle('a'))?.metadata.annotations ?? {}).join()).not.toContain(
    'silence',
  );
});

test('notify-test says whether the receiver accepts, and nothing ever shows the URL', async () => {
  expect(await bd('notify-test', `--notify-url=${receiver.url}`)).toMatchObject({ code: 0 });
  expect(receiver.accepted.slice(7)).toMatchObject([{ state: 'test' }]);
  receiver.status = 404;
  expect(await bd('notify-test', `--notify-url=${receiver.url}`)).toEqual({
    code: 1,
    stdout: '',
    stderr: 'error: the receiver answered 404 Not Found\n',
  });
  expect(first.logs()).toContain('the receiver answered 503');
  expect(first.logs() + second.logs()).not.toMatch(/hunter2|cannot record what was sent/);
});
