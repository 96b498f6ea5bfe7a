import { beforeAll, describe, expect, test } from 'vitest';
import { conditionOf } from '../../src/api/bundle.js';
import { untilEstablished } from '../../src/sandbox/crds.js';
import {
  bundleDeployment,
  configMap,
  inlineBundle,
  installStateIs,
  job,
  namespace,
  verdictIs,
  verdictsIn,
  widget,
  widgetCrd,
} from '../support/bundles.js';
import { useCluster } from '../support/cluster.js';
import { startController } from '../support/controller.js';
import { deployment } from '../support/deployment.js';
import { writeChart } from '../support/helm.js';

const cluster = useCluster({ audit: true });

const chart = (name: string, version: string, objects: object[]) =>
  writeChart(cluster, name, version, objects);

const writesByController = () =>
  cluster
    .auditEvents()
    .filter(({ user, verb }) => user.username === 'bundle-health' && !['get', 'list', 'watch'].includes(verb))
    .map(({ objectRef }) => [objectRef?.resource, objectRef?.subresource].filter(Boolean).join('/'));

describe('observing', () => {
  let stop: () => Promise<unknown>;
  beforeAll(async () => {
    const controller = await startController(cluster);
    stop = () => controller.stop();
    await controller.ready();
  });

  test.concurrent('a Helm release, through its whole life', async () => {
    const helm = (...args: string[]) => cluster.helm(...args, '-n', 'shop');
    const hook = { ...job('hook'), metadata: { name: 'hook', annotations: { 'helm.sh/hook': 'test' } } };
    const role = {
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'ClusterRole',
      metadata: { name: 'shop' },
    };
    await cluster.apply(namespace('shop'));
    await cluster.kubectl('apply', '-f', 'examples/helm-release.yaml');
    await cluster.until('shop', verdictIs('Progressing', 'Helm release shop/shop does not exist'));
    await cluster.until('shop', installStateIs('Installing', 'does not exist'));
    const statuses = await cluster.record('shop');
    const at = (version: string, objects: string) =>
      cluster.until(
        'shop',
        ({ activeBundle, health }) =>
          activeBundle === version && health?.state === 'Healthy' && health.objects === objects,
      );

    await helm(
      'install',
      'shop',
      await chart('shop', '1.0.0', [deployment('web'), configMap('old'), role, hook]),
    );
    await at('shop-1.0.0 (revision 1)', '3/3');

    const release = cluster.kubelet.hold('shop');
    const upgrade = helm(
      'upgrade',
      'shop',
      await chart('shop', '2.0.0', [deployment('web', { image: 'app:2' })]),
      '--wait',
    );
    await cluster.until('shop', verdictIs('Progressing', 'pending-upgrade'));
    release();
    await upgrade;
    await at('shop-2.0.0 (revision 2)', '1/1');
    await helm('rollback', 'shop', '1');
    await at('shop-1.0.0 (revision 3)', '3/3');
    expect(verdictsIn(statuses)).not.toContain('Broken');

    await expect(
      helm('upgrade', 'shop', await chart('shop', '3.0.0', [deployment('web', { replicas: -1 })])),
    ).rejects.toThrow('replicas');
    const failed = await cluster.until('shop', installStateIs('UpgradeFailed', 'is failed at revision 4'));
    expect(failed.health).toMatchObject({
      state: 'Impaired',
      lastHealthy: { revision: 'shop-1.0.0 (revision 3)' },
    });
    await helm('rollback', 'shop', '3');
    await at('shop-1.0.0 (revision 5)', '3/3');
    await helm('uninstall', 'shop');
    await cluster.until('shop', installStateIs('InstallationBroken', 'Helm release shop/shop is gone'));
  });

  test.concurrent('a selector, as objects come and go', async () => {
    const labelled = (name: string) => ({
      ...deployment(name),
      metadata: { name, namespace: 'picked', labels: { app: name } },
    });
    const selector = { namespace: 'picked', matchExpressions: [{ key: 'app', operator: 'Exists' }] };
    await cluster.apply([namespace('picked'), bundleDeployment('picked', { observe: { selector } })]);
    await cluster.until('picked', verdictIs('Progressing', 'no objects'));
    const statuses = await cluster.record('picked');
    await cluster.apply([labelled('a'), labelled('b')]);
    await cluster.until('picked', ({ health }) => health?.objects === '2/2');
    await cluster.kubectl('-n', 'picked', 'delete', 'deployment/a', '--cascade=foreground');
    await cluster.until('picked', ({ health }) => health?.objects === '1/1');
    expect(verdictsIn(statuses)).not.toContain('Broken');
    await cluster.kubectl('-n', 'picked', 'label', 'deployment/b', 'app-');
    await cluster.until('picked', verdictIs('Broken', 'all of its objects are gone'));
  });

  test.concurrent('an object whose kind arrives later, and goes away', async () => {
    const group = 'late.example.com';
    const objects = [{ apiVersion: `${group}/v1`, kind: 'Widget', namespace: 'default', name: 'w' }];
    await cluster.apply(bundleDeployment('late', { observe: { objects } }));
    await cluster.until(
      'late',
      verdictIs('Progressing', 'does not exist yet; the cluster serves no kind Widget'),
    );
    await cluster.apply(widgetCrd(group));
    await untilEstablished(cluster.transport);
    await cluster.apply(widget(group, 'w'));
    await cluster.until('late', verdictIs('Healthy'));
    await cluster.kubectl('delete', `crd/widgets.${group}`);
    await cluster.until('late', verdictIs('Broken', 'is missing'));
  });

  test.concurrent("one bundle's bad query troubles no other", async () => {
    await cluster.apply([
      bundleDeployment('no-namespace', {
        observe: { objects: [{ apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' }] },
      }),
      bundleDeployment('bad-label', { observe: { selector: { matchLabels: { 'not a label': 'x' } } } }),
    ]);
    await cluster.until('no-namespace', verdictIs('Unknown', 'no namespace is given'));
    const status = await cluster.until(
      'bad-label',
      verdictIs('Unknown', '"not a label" is not a valid label key'),
    );
    expect(conditionOf(status, 'Healthy')?.reason).toBe('ObjectLookupFailure');
  });

  test('wrote nothing but statuses and Events', async () => {
    await stop();
    expect(new Set(writesByController())).toEqual(new Set(['bundledeployments/status', 'events']));
  });
});

test('--observe-only says why a source is not installed, and writes nothing else', async () => {
  await (await startController(cluster, { args: ['--observe-only'] })).ready();
  await cluster.apply(inlineBundle('declined', [configMap('a')]));
  await cluster.until('declined', installStateIs('InstallFailed', '--observe-only'));
  expect(new Set(writesByController())).toEqual(new Set(['bundledeployments/status', 'events']));
});
