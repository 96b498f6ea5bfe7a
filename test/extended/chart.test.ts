import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, inject, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { packagePath } from '../../src/sandbox/package.js';

const run = async (program: string, ...args: string[]) => {
  const { stdout } = await promisify(execFile)(program, args, {
    env: { KUBECONFIG: '/dev/null', HOME: '/nonexistent' },
  });
  return parseAllDocuments(stdout, { version: '1.1' }).flatMap((document) => document.toJS() ?? []);
};

const rendered = (values: string) =>
  run(
    inject('helm'),
    'template',
    'any',
    packagePath('deploy/chart'),
    '-n',
    'bundle-health-system',
    `--set=${values}`,
  );

/** By kind and name. Helm makes the namespace itself, and only it is told to keep the CRDs. */
function comparable(objects: any[]) {
  for (const { kind, metadata } of objects)
    if (kind === 'CustomResourceDefinition') delete metadata.annotations;
  return Object.fromEntries(
    objects
      .filter(({ kind }) => kind !== 'Namespace')
      .map((object) => [`${object.kind}/${object.metadata.name}`, object]),
  );
}

test.for([
  ['', 'deploy'],
  ['observeOnly=true', 'deploy/overlays/observe-only'],
  ['observeOnly=true,discovery.enabled=true', 'deploy/overlays/discover'],
  ['webhook.enabled=true', 'deploy/overlays/webhook'],
  // As in an upgrade from 0.2.0 with --reuse-values.
  ['shards=null', 'deploy'],
  // And from 0.3.0.
  [
    'heartbeat=null,clusterName=null,notifications.receivers=null,notifications.receiversSecret=null',
    'deploy',
  ],
  ['shards={shard1,shard2}', 'deploy/overlays/sharded'],
  ['monitoring.enabled=true', 'deploy', 'deploy/monitoring'],
])('with the values "%s", the chart makes what %s does (npm run generate)', async ([values, ...folders]) => {
  const built = await Promise.all(
    folders.map((folder) => run(inject('programs').kubectl, 'kustomize', packagePath(folder))),
  );
  expect(comparable(await rendered(values!))).toEqual(comparable(built.flat()));
});

test('the notification URL reaches the controller only through a Secret', async () => {
  const objects = comparable(
    await rendered('notifications.url=https://chat.example/hook,notifications.after=1m'),
  );
  const [container] = objects['Deployment/bundle-health'].spec.template.spec.containers;
  const { name, key } = container.env[0].valueFrom.secretKeyRef;
  expect([container.env[0].name, atob(objects[`Secret/${name}`].data[key]), container.args.at(-1)]).toEqual([
    'BUNDLE_HEALTH_NOTIFY_URL',
    'https://chat.example/hook',
    '--notify-after=1m',
  ]);
  expect(JSON.stringify(objects)).not.toContain('chat.example');
});

test('receivers and the heartbeat reach every shard, only through Secrets, and a change rolls the pods', async () => {
  const values = (path: string) =>
    `shards={a},clusterName=prod,keepIncidents=7d,heartbeat.url=https://chat.example/beat,` +
    `notifications.receivers[0].url=https://chat.example/${path},notifications.receivers[0].severity=critical`;
  const objects = comparable(await rendered(values('one')));
  const changed = comparable(await rendered(values('two')));
  for (const name of ['Deployment/bundle-health', 'Deployment/bundle-health-shard-a']) {
    const { metadata, spec } = objects[name].spec.template;
    const [{ args, env, volumeMounts }] = spec.containers;
    const config = `--notify-config=${volumeMounts[1].mountPath}/receivers.yaml`;
    expect(args).toEqual(expect.arrayContaining(['--cluster-name=prod', '--keep-incidents=7d', config]));
    expect(atob(objects[`Secret/${spec.volumes[1].secret.secretName}`].data['receivers.yaml'])).toBe(
      'receivers:\n- severity: critical\n  url: https://chat.example/one',
    );
    expect([env[0].name, atob(objects[`Secret/${env[0].valueFrom.secretKeyRef.name}`].data.url)]).toEqual([
      'BUNDLE_HEALTH_HEARTBEAT_URL',
      'https://chat.example/beat',
    ]);
    expect(changed[name].spec.template.metadata).not.toEqual(metadata);
  }
  expect(JSON.stringify(objects)).not.toContain('chat.example');
});

test('existing Secrets are used, and none is made', async () => {
  const objects = comparable(
    await rendered('notifications.receiversSecret=mine,heartbeat.existingSecret=beat'),
  );
  expect(objects['Deployment/bundle-health'].spec.template.spec).toMatchObject({
    containers: [{ env: [{ valueFrom: { secretKeyRef: { name: 'beat', key: 'url' } } }] }],
    volumes: [{ name: 'tmp' }, { secret: { secretName: 'mine' } }],
  });
  expect(Object.keys(objects).filter((key) => key.startsWith('Secret/'))).toEqual([]);
});

test.for([
  ['keepIncidents=5weeks', /at '.keepIncidents'/],
  ['notifications.after=soon', /at '.notifications.after'/],
  ['notifications.url=chat.example', /at '.notifications.url'/],
  ['heartbeat.url=ftp://chat.example', /at '.heartbeat.url'/],
  ['notifications.receivers[0].url=chat.example', /at '.notifications.receivers.0.url'/],
  ['notifications.receivers[0].urlEnv=A,notifications.receiversSecret=mine', /not both/],
] as const)('%s is refused', async ([values, error]) => {
  await expect(rendered(values)).rejects.toThrow(error);
});

test('a misspelt value is refused', async () => {
  await expect(rendered('observeonly=true')).rejects.toThrow('observeonly');
});

test('monitoring.runbookBase makes every runbook a link', async () => {
  const objects = await rendered(
    'monitoring.enabled=true,monitoring.runbookBase=https://git.example.com/main/',
  );
  const { groups } = objects.find(({ kind }) => kind === 'PrometheusRule').spec;
  const urls = groups.flatMap(({ rules }: any) =>
    rules.flatMap((rule: any) => rule.annotations?.runbook_url ?? []),
  );
  expect(new Set(urls.map((url: string) => url.split('#')[0]))).toEqual(
    new Set(['https://git.example.com/main/docs/reference/alerting.md']),
  );
  await expect(rendered('monitoring.runbookBase=docs')).rejects.toThrow('runbookBase');
});
