import { beforeAll, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { packagePath } from '../../src/sandbox/package.js';
import { inlineBundle, verdictIs } from '../support/bundles.js';
import { useCluster } from '../support/cluster.js';
import { startController, type ControllerProcess } from '../support/controller.js';
import { deployment } from '../support/deployment.js';
import { monitoringFile, promtool, startPrometheus } from '../support/prometheus.js';

const cluster = useCluster();
let first: ControllerProcess;
let second: ControllerProcess;
let prometheus: Awaited<ReturnType<typeof startPrometheus>>;

beforeAll(async () => {
  const options = { args: ['--leader-elect'] };
  first = await startController(cluster, options);
  await cluster.apply(['shop', 'doomed'].map((name) => inlineBundle(name, [deployment('web')])));
  await cluster.until('shop', verdictIs('Healthy'));
  await cluster.until('doomed', verdictIs('Healthy'));
  second = await startController(cluster, options);
  await second.ready();
  prometheus = await startPrometheus(cluster, [first.metricsUrl, second.metricsUrl]);
});

const broken = async (name: string) =>
  (await prometheus.alerts()).find(
    ({ labels }) => labels.alertname === 'BundleBroken' && labels.name === name,
  );

const slowly = { interval: 500 };

// These tell one story, in order, so that they can share the two minutes for which the alert is pending.

test('a healthy fleet raises nothing, and an outage starts the clock', async () => {
  await expect
    .poll(() => prometheus.query('bundle:bundle_health_condition:last_seen'), slowly)
    .toHaveLength(4);
  await expect.poll(prometheus.alerts, slowly).toEqual([]);
  const nodes = (await cluster.kubectl('get', 'nodes', '-o', 'name')).trim().split('\n');
  await cluster.kubectl('drain', ...nodes);
  await expect.poll(() => broken('shop'), slowly).toMatchObject({ state: 'pending' });
});

test("promtool passes the leader's metrics and the standby's", async () => {
  const pages = await Promise.all(
    [first, second].map(async ({ metricsUrl }) => (await fetch(`${metricsUrl}/metrics`)).text()),
  );
  expect(pages.map((page) => page.includes('bundle_health_finding{'))).toEqual([true, false]);
  for (const page of pages) expect(promtool(['check', 'metrics'], page)).toEqual({ code: 0, output: '' });
});

test('every query of the dashboard returns data', async () => {
  const { panels, templating } = monitoringFile('dashboard.json');
  const variable = templating.list.find(({ name }: any) => name === 'bundle');
  const queries: string[] = panels.flatMap(({ targets = [] }: any) => targets.map(({ expr }: any) => expr));
  expect(queries.length).toBeGreaterThan(15);
  for (const query of [...queries, variable.query.replace(/^label_values\((.*), (\w+)\)$/, '$1{$2!=""}')]) {
    const filled = query.replaceAll('$bundle', variable.allValue).replaceAll('$__rate_interval', '1m');
    const numbers = async () => (await prometheus.query(filled)).filter(({ value }) => value[1] !== 'NaN');
    await expect.poll(numbers, { ...slowly, message: filled }).not.toEqual([]);
  }
});

test('the ServiceMonitor selects the port of the metrics Service', async () => {
  const render = async (path: string) =>
    parseAllDocuments(await cluster.kubectl('kustomize', packagePath(path))).map((document) =>
      document.toJS(),
    );
  const monitor = (await render('deploy/monitoring')).find(({ kind }) => kind === 'ServiceMonitor');
  const { selector, endpoints } = monitor.spec;
  expect(await render('deploy')).toContainEqual(
    expect.objectContaining({
      kind: 'Service',
      metadata: expect.objectContaining({
        namespace: monitor.metadata.namespace,
        labels: expect.objectContaining(selector.matchLabels),
      }),
      spec: expect.objectContaining({ ports: [expect.objectContaining({ name: endpoints[0].port })] }),
    }),
  );
});

test(
  'BundleBroken fires across a crash of the leader, and resolves on recovery or deletion',
  { timeout: 300_000 },
  async () => {
    const { activeAt } = await broken('shop');
    await first.stop('SIGKILL');
    await expect.poll(() => prometheus.query('bundle_health_condition'), slowly).toEqual([]);
    await expect
      .poll(() => broken('shop'), { ...slowly, timeout: 180_000 })
      .toMatchObject({
        state: 'firing',
        activeAt,
        annotations: {
          description: 'Deployment shop/web is Broken. For the cause, run: kubectl bd explain shop',
        },
      });

    expect(await broken('doomed')).toBeDefined();
    await cluster.kubectl('delete', 'bd', 'doomed', '--wait=false');
    await expect.poll(() => broken('doomed'), slowly).toBeUndefined();

    await cluster.kubectl('uncordon', '--selector=kubernetes.io/hostname');
    await expect.poll(prometheus.alerts, slowly).toEqual([]);
  },
);
