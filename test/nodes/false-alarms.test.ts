import { test } from 'vitest';
import { inlineBundle, verdictIs, verdictsIn } from '../support/bundles.js';
import { restartsIn } from '../support/incidents.js';
import { service } from '../support/traffic.js';
import { useRealCluster } from './cluster.js';
import { container, webServer } from './workloads.js';

const cluster = useRealCluster();

test.concurrent('a Job that succeeds on its fifth try is never Broken', async ({ expect }) => {
  const main = container('mktemp -p /tries; test "$(ls /tries | wc -l)" -ge 5', {
    volumeMounts: [{ name: 'tries', mountPath: '/tries' }],
  });
  const pod = { restartPolicy: 'OnFailure', containers: [main], volumes: [{ name: 'tries', emptyDir: {} }] };
  const job = {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { name: 'app' },
    spec: { template: { spec: pod } },
  };
  const statuses = await cluster.record('retrying');
  await cluster.apply(inlineBundle('retrying', [job]));

  await cluster.until('retrying', verdictIs('Healthy'), 300_000);
  expect(await restartsIn(cluster, 'retrying')).toBe(4);
  expect(verdictsIn(statuses)).not.toContain('Broken');
});

test.concurrent('a rolling update behind a Service raises no alarm', async ({ expect }) => {
  const version = (value: string) =>
    inlineBundle('rolling', [
      webServer({ replicas: 3 }, { env: [{ name: 'VERSION', value }] }),
      service('app', 'app'),
    ]);
  await cluster.apply(version('1'));
  await cluster.until('rolling', verdictIs('Healthy'), 180_000);
  const statuses = await cluster.record('rolling');

  await cluster.apply(version('2'));
  const versions = () => cluster.kubectl('get', 'pods', '-n', 'rolling', '-o', 'jsonpath={..env[0].value}');
  await expect.poll(versions).toBe('2 2 2');
  await expect.poll(() => verdictsIn(statuses)).toEqual(['Healthy', 'Progressing', 'Healthy']);
});
