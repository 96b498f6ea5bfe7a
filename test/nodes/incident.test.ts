import { expect, test } from 'vitest';
import { inlineBundle, verdictIs } from '../support/bundles.js';
import { startController } from '../support/controller.js';
import { notified, paged } from '../support/notifications.js';
import { kubeconfigOf } from '../support/operations.js';
import { startAlertmanager, startPrometheus } from '../support/prometheus.js';
import { startReceiver } from '../support/receiver.js';
import { useRealCluster } from './cluster.js';
import { container, webServer, workload } from './workloads.js';

const FIVE = ['a', 'b', 'c', 'd', 'e'].map((letter) => `incident-${letter}`);
const [CRASHING, DELETED] = ['incident-crashing', 'incident-deleted'];

const cluster = useRealCluster();

/**
 * Other files share the installed controller, so its flags must stay. This one notifies and exports metrics in its
 * stead. It may not write a status, so it does not get in the installed one's way.
 */
async function startMessenger(notifyUrl: string) {
  const name = 'incident-messenger';
  const account = `--serviceaccount=${name}:default`;
  await cluster.kubectl('create', 'namespace', name);
  await cluster.kubectl('create', 'clusterrole', name, '--verb=get,list,watch', '--resource=*.*');
  await cluster.kubectl('create', 'clusterrolebinding', name, `--clusterrole=${name}`, account);
  await cluster.kubectl('create', 'rolebinding', name, '-n', name, '--clusterrole=cluster-admin', account);
  await expect.poll(() => cluster.get('serviceaccount', 'default', name)).toBeDefined();
  const controller = await startController(cluster, {
    args: ['--observe-only', `--namespace=${name}`, `--notify-url=${notifyUrl}`],
    // The harness sets this for its Node.js, which does not start without it.
    env: { OPENSSL_CONF: process.env.OPENSSL_CONF },
    kubeconfig: await kubeconfigOf(cluster, 'default', name),
  });
  await controller.ready();
  return controller;
}

/** Other files break bundles of their own. */
const ours = (lines: string[]) => lines.filter((line) => line.includes(' incident-')).sort();

test(
  "a node's death under five bundles pages once, and two unrelated failures twice",
  { timeout: 900_000 },
  async () => {
    const pool = await cluster.addPool('shared', 1);
    const [node] = pool.nodes;
    for (const name of FIVE) await pool.addNamespace(name);
    const names = [...FIVE, CRASHING, DELETED];
    await cluster.apply(names.map((name) => inlineBundle(name, [webServer()], { recreateDeleted: false })));
    const [webhook, pager] = await Promise.all([startReceiver(cluster), startReceiver(cluster)]);
    const { metricsUrl } = await startMessenger(webhook.url);
    await startPrometheus(cluster, [metricsUrl], [await startAlertmanager(cluster, pager.url)]);
    for (const name of names) await cluster.until(name, verdictIs('Healthy'), 180_000);

    await node.kill();
    for (const name of FIVE) {
      const { health } = await cluster.until(name, verdictIs('Broken', node.name), 180_000);
      expect(health?.rootCause).toEqual({ reason: 'NodeDown', kind: 'Node', name: node.name });
    }

    // These break later, so a second notification about the node would arrive before theirs do.
    await cluster.kubectl('delete', 'deployment', 'app', '-n', DELETED);
    await cluster.apply(
      inlineBundle(CRASHING, [workload('Deployment', { containers: [container('exit 1')] })]),
    );
    await expect
      .poll(() => ours(paged(pager.accepted)), { timeout: 420_000 })
      .toEqual([
        `firing CrashLoop/Deployment/${CRASHING}/app: ${CRASHING}`,
        `firing Deleted/Deployment/${DELETED}/app: ${DELETED}`,
        `firing NodeDown/Node//${node.name}: ${FIVE.join(' ')}`,
      ]);
    await expect
      .poll(() => ours(notified(webhook.accepted)))
      .toEqual([
        `broken CrashLoop: ${CRASHING}`,
        `broken Deleted: ${DELETED}`,
        `broken NodeDown: ${FIVE.join(' ')}`,
      ]);
  },
);
