import { describe, expect, test } from 'vitest';
import {
  bundleDeployment,
  configMap,
  inlineBundle,
  installStateIs,
  job,
  namespace,
  verdictIs,
  verdictsIn,
  volumeClaim,
  widget,
  widgetCrd,
} from '../support/bundles.js';
import { deployment } from '../support/deployment.js';
import { keep, succeeded, useInstaller } from '../support/installing.js';

const { cluster, install, uidOf, ownersOf } = useInstaller();

// No volume is ever provisioned here, so a claim would stay Progressing.
const ignoringClaims = { health: { ignore: [{ kind: 'PersistentVolumeClaim' }] } };

describe.concurrent('upgrading', () => {
  test("prunes what was dropped, lets data go, and leaves others' edits", async ({ expect }) => {
    const first = await install(
      'up',
      [
        deployment('web'),
        configMap('old'),
        configMap('kept', {}, keep),
        configMap('tuned', { a: '1', b: '1' }),
        volumeClaim('data'),
      ],
      ignoringClaims,
    );
    await cluster.until('up', verdictIs('Healthy'));
    await cluster.kubectl('-n', 'up', 'scale', 'deployment/web', '--replicas=3');
    await cluster.kubectl('-n', 'up', 'patch', 'configmap/tuned', '-p', '{"data":{"a":"mine","b":"mine"}}');
    const statuses = await cluster.record('up');

    const next = [deployment('web', { image: 'app:2' }), configMap('tuned', { a: '1', b: '2' })];
    await cluster.apply(inlineBundle('up', next, ignoringClaims));
    const second = await cluster.until(
      'up',
      installStateIs('InstallationSucceeded', 'ConfigMap up/kept, PersistentVolumeClaim up/data'),
    );
    expect(second.activeBundle).not.toBe(first.activeBundle);
    expect((await cluster.get('deployment', 'web', 'up')).spec).toMatchObject({
      replicas: 3,
      template: { spec: { containers: [{ image: 'app:2' }] } },
    });
    expect((await cluster.get('configmap', 'tuned', 'up')).data).toEqual({ a: 'mine', b: '2' });
    expect(await cluster.get('configmap', 'old', 'up')).toBeUndefined();
    expect(await ownersOf('configmap', 'kept', 'up')).toEqual([]);
    expect(verdictsIn(statuses)).not.toContain('Broken');

    const claim = await uidOf('pvc', 'data', 'up');
    await install('up', [...next, volumeClaim('data')], ignoringClaims);
    expect(await uidOf('pvc', 'data', 'up')).toBe(claim);
    const stored = () =>
      cluster.kubectl(
        'get',
        'secrets',
        '-n',
        'bundle-health-system',
        '-l',
        'core.rukpak.io/content-of=up',
        '-o',
        'name',
      );
    await expect.poll(stored).toMatch(/^\S+\n$/);
  });

  test('after a failure the old version is still probed and mended, and going back recovers', async ({
    expect,
  }) => {
    const v1 = [configMap('a', { v: '1' }), configMap('b')];
    await install('back', v1);
    await cluster.apply(
      inlineBundle('back', [
        configMap('a', { v: '2' }),
        configMap('new'),
        deployment('web', { replicas: -1 }),
      ]),
    );
    const failed = await cluster.until('back', installStateIs('UpgradeFailed', 'Deployment back/web'));
    expect(failed.health).toMatchObject({ state: 'Healthy', objects: '3/3' });

    const statuses = await cluster.record('back');
    await cluster.kubectl('-n', 'back', 'delete', 'configmap/b');
    await expect.poll(() => verdictsIn(statuses)).toEqual(['Healthy', 'Broken', 'Healthy']);

    await install('back', v1);
    expect((await cluster.get('configmap', 'a', 'back')).data).toEqual({ v: '1' });
    expect(await cluster.get('configmap', 'new', 'back')).toBeUndefined();
  });

  test('a password that an admin has set survives, though the bundle gives it as stringData', async () => {
    const secret = {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 's' },
      stringData: { password: 'changeme' },
    };
    await install('rotated', [secret]);
    await cluster.kubectl('-n', 'rotated', 'patch', 'secret/s', '-p', '{"stringData":{"password":"real"}}');
    await install('rotated', [secret, configMap('a')]);
    expect((await cluster.get('secret', 's', 'rotated')).data).toEqual({ password: btoa('real') });
  });

  test('a retry does not force again what the failed attempt had applied', async () => {
    await install('retried', [configMap('a', { v: '1' })]);
    const blocked = { ...deployment('web'), metadata: { name: 'web', namespace: 'retried-later' } };
    await cluster.apply(inlineBundle('retried', [configMap('a', { v: '2' }), blocked]));
    await cluster.until('retried', installStateIs('UpgradeFailed', 'not found'));
    await cluster.kubectl('-n', 'retried', 'patch', 'configmap/a', '-p', '{"data":{"v":"mine"}}');
    await cluster.apply(namespace('retried-later'));
    await cluster.until('retried', succeeded);
    expect((await cluster.get('configmap', 'a', 'retried')).data).toEqual({ v: 'mine' });
  });

  test("a changed Job is refused in words that end with the server's reason", async () => {
    await install('immutable', [job('once')]);
    await cluster.apply(inlineBundle('immutable', [job('once', 'app:2')]));
    await cluster.until('immutable', installStateIs('UpgradeFailed', 'field is immutable'));
  });

  test('an empty bundle changes nothing', async () => {
    await install('empty', [configMap('a')]);
    await cluster.apply(
      bundleDeployment('empty', {
        installNamespace: 'empty',
        source: { type: 'inline', inline: { objects: [] } },
      }),
    );
    expect((await cluster.until('empty', installStateIs('UpgradeFailed'))).health?.objects).toBe('2/2');
  });

  test('a dropped Namespace that still holds objects is not deleted, even under DeleteAll', async () => {
    await install('shelter', [configMap('a')], { deletionPolicy: 'DeleteAll' });
    const source = { type: 'inline', inline: { objects: [configMap('a')] } };
    await cluster.apply(
      bundleDeployment('shelter', { installNamespace: 'shelter', deletionPolicy: 'DeleteAll', source }),
    );
    await cluster.until('shelter', installStateIs('InstallationSucceeded', 'Namespace shelter'));
    expect((await cluster.get('namespace', 'shelter')).status.phase).toBe('Active');
  });
});

describe.concurrent('deleted objects', () => {
  test('are reported and recreated, but never a claim or a Job, even by an upgrade', async ({ expect }) => {
    const objects = [configMap('a', { v: '1' }), volumeClaim('data'), job('once')];
    await install('gone', objects);
    await cluster.kubectl('-n', 'gone', 'wait', 'job/once', '--for=condition=Complete');
    const statuses = await cluster.record('gone');
    await cluster.kubectl('-n', 'gone', 'delete', 'pvc/data', 'job/once', 'configmap/a');
    await expect.poll(async () => (await cluster.get('configmap', 'a', 'gone'))?.data).toEqual({ v: '1' });
    expect(JSON.stringify(statuses)).toContain('ConfigMap gone/a: is missing');

    await cluster.apply(inlineBundle('gone', [...objects, configMap('b')]));
    await cluster.until('gone', (status) => status.health?.objects === '3/5');
    expect(await cluster.kubectl('-n', 'gone', 'get', 'pvc,jobs', '-o', 'name')).toBe('');
  });

  test('stay deleted without recreateDeleted', async () => {
    await install('stay', [configMap('a')], { recreateDeleted: false });
    await cluster.kubectl('-n', 'stay', 'delete', 'configmap/a');
    await cluster.until('stay', verdictIs('Broken', 'is missing'));
    await install('stay', [configMap('a')], { recreateDeleted: true });
  });

  test('include a CRD with its instances', async ({ expect }) => {
    await install('kinds', [widget('kinds.example.com', 'w'), widgetCrd('kinds.example.com')]);
    await cluster.until('kinds', verdictIs('Healthy'));
    const statuses = await cluster.record('kinds');
    await cluster.kubectl('delete', 'crd/widgets.kinds.example.com', '--wait=false');
    await expect
      .poll(() => verdictsIn(statuses).slice(0, 2).concat(verdictsIn(statuses).at(-1)!))
      .toEqual(['Healthy', 'Broken', 'Healthy']);
  });
});
