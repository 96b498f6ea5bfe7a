import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DEFAULT_NAMESPACE } from '../../src/api/names.js';
import { packagePath } from '../../src/sandbox/package.js';
import { bundleDeployment, configMap, job, namespace, verdictIs } from '../support/bundles.js';
import { runCli } from '../support/cli.js';
import { useCluster } from '../support/cluster.js';
import { startController } from '../support/controller.js';
import { deployment, podTemplate } from '../support/deployment.js';
import { helmDeploy } from '../support/helm.js';
import { isList } from '../support/proxy-call.js';
import { FaultProxy, type Fault } from '../support/proxy.js';
import { service } from '../support/traffic.js';

const cluster = useCluster();
const waitFor = (name: string, ...flags: string[]) =>
  runCli(cluster, 'wait', '--helm-release=app', '-n', name, ...flags);
const ends = (code: number, text: string) => ({ code, stdout: expect.stringContaining(text) });

const configured = podTemplate('web') as any;
configured.spec.containers[0].envFrom = [{ configMapRef: { name: 'absent' } }];
const front = service('front', 'web');
const byName = { ...front, spec: { ...front.spec, ports: [{ port: 80, targetPort: 'gone' }] } };

test.concurrent.for<[string, object[], string]>([
  ['typo', [deployment('web'), service('front', 'wbe')], 'no running pod matches'],
  ['port', [deployment('web'), byName], 'port named gone'],
  ['setting', [deployment('web', { template: configured })], 'absent'],
])('%s fails, with its cause', async ([name, objects, text], { expect }) => {
  await helmDeploy(cluster, name, objects);
  expect(await waitFor(name)).toMatchObject(ends(1, text));
});

test.concurrent('a new container must run for a while', async ({ expect }) => {
  await helmDeploy(cluster, 'fresh', [deployment('web')]);
  expect(await waitFor('fresh')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('has not run for 30s'),
  });
});

test.concurrent.for<[string, string, number, number]>([
  ['late-status', 'after', 3, 3],
  ['recovered', 'before', -3, 0],
])(
  '%s: a container that is said to run backed off %s its start',
  async ([name, , seconds, code], { expect }) => {
    const start = Date.now() - 60_000;
    const at = (offset: number) => new Date(start + offset * 1000).toISOString();
    // No scheduler takes this pod, so the test alone speaks for its kubelet.
    const spec = { schedulerName: 'none', containers: [{ name: 'main', image: 'web' }] };
    await helmDeploy(cluster, name, [{ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'web' }, spec }]);
    const status = {
      phase: 'Running',
      conditions: ['PodScheduled', 'Ready'].map((type) => ({ type, status: 'True' })),
      containerStatuses: [
        { name: 'main', ready: true, restartCount: 1, state: { running: { startedAt: at(0) } } },
      ],
    };
    await cluster.kubectl(
      'patch',
      'pod/web',
      '-n',
      name,
      '--subresource=status',
      '-p',
      JSON.stringify({ status }),
    );
    const { uid } = (await cluster.get('pod', 'web', name)).metadata;
    await cluster.apply({
      apiVersion: 'v1',
      kind: 'Event',
      metadata: { name: 'web.1', namespace: name },
      involvedObject: { kind: 'Pod', namespace: name, name: 'web', uid, fieldPath: 'spec.containers{main}' },
      reason: 'BackOff',
      message: 'Back-off restarting failed container main in pod web',
      lastTimestamp: at(seconds),
    });
    expect(await waitFor(name, `--timeout=${code ? 15 : 60}s`)).toMatchObject(
      ends(code, code ? 'has not run for 30s' : 'Healthy'),
    );
  },
);

test.concurrent('a Job that failed, and that its TTL removed, fails', async ({ expect }) => {
  const migrate: any = job('migrate', 'crash:1');
  await helmDeploy(cluster, 'ttl', [
    configMap('a'),
    { ...migrate, spec: { ...migrate.spec, backoffLimit: 0, ttlSecondsAfterFinished: 0 } },
  ]);
  await expect.poll(() => cluster.get('job', 'migrate', 'ttl')).toBeUndefined();
  expect(await waitFor('ttl')).toMatchObject(ends(1, 'BackoffLimitExceeded'));
});

test.concurrent('a mistyped release is bad input, and GitHub Actions is told', async ({ expect }) => {
  const summary = join(cluster.directory, 'summary.md');
  const command = [process.execPath, packagePath('dist/cli/main.js'), 'wait', '--helm-release=ap'];
  const result = await cluster.exec('env', [
    'GITHUB_ACTIONS=true',
    `GITHUB_STEP_SUMMARY=${summary}`,
    ...command,
  ]);
  expect(result).toMatchObject({
    code: 2,
    stdout: expect.stringMatching(/^::error .*default\/ap does not exist/m),
  });
  expect(readFileSync(summary, 'utf8')).toContain('default/ap does not exist');
});

test.concurrent.for<[string, Fault]>([
  ['hang', { hold: 'request' }],
  ['get-429', { status: 429, retryAfter: 30 }],
])('--timeout is kept when lists %s', async ([name, fault], { expect }) => {
  await helmDeploy(cluster, name, [deployment('web')]);
  const proxy = new FaultProxy(cluster);
  await proxy.listen();
  const { hits } = proxy.inject(isList, fault);
  const started = performance.now();
  const result = await waitFor(name, '--timeout=5s', `--kubeconfig=${proxy.kubeconfig}`);
  expect(result).toMatchObject(ends(3, 'timed out after 5s'));
  expect(hits).not.toEqual([]);
  // Room for a busy machine, but less than one request's own time-out or one Retry-After.
  expect(performance.now() - started).toBeLessThan(25_000);
});

test('a source that was edited while no controller leads does not pass', async () => {
  const source = (colour: string) =>
    cluster.apply(
      configMap(
        'source',
        { 'a.json': JSON.stringify(configMap('a', { colour })) },
        { namespace: DEFAULT_NAMESPACE },
      ),
    );
  await cluster.apply(namespace(DEFAULT_NAMESPACE));
  await source('red');
  await cluster.apply(
    bundleDeployment('edited', {
      installNamespace: 'default',
      source: { type: 'configMaps', configMaps: [{ configMap: { name: 'source' } }] },
    }),
  );
  const controller = await startController(cluster);
  await cluster.until('edited', verdictIs('Healthy'));
  expect(await runCli(cluster, 'wait', 'edited')).toMatchObject({ code: 0 });
  await controller.stop();
  await source('blue');
  expect(await runCli(cluster, 'wait', 'edited', '--timeout=8s')).toMatchObject(
    ends(3, 'not the ones that were installed'),
  );
  await startController(cluster);
  expect(await runCli(cluster, 'wait', 'edited')).toMatchObject({ code: 0 });
});
