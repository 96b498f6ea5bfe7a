import { spawn } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { parse } from 'yaml';
import { untilEstablished } from '../../src/sandbox/crds.js';
import { packagePath } from '../../src/sandbox/package.js';
import { startAgent } from '../support/agent.js';
import { runCli } from '../support/cli.js';
import { useCluster } from '../support/cluster.js';
import { startController } from '../support/controller.js';
import { deployment, deploymentAt } from '../support/deployment.js';
import { helmDeploy } from '../support/helm.js';

const cluster = useCluster({ crds: false });
const MAIN = packagePath('dist/cli/main.js');
const bd = (line: string) => runCli(cluster, ...line.split(' '));
const explained = async (line: string) => JSON.parse((await bd(`explain ${line} -o json`)).stdout);
const failing = async (line: string) => (await explained(line)).bundles.map(({ name }: any) => name);

const agent = (...flags: string[]) => startAgent(cluster, flags);

beforeAll(async () => {
  await Promise.all([
    helmDeploy(cluster, 'shop', [deployment('web', { image: 'missing:1' })]),
    helmDeploy(cluster, 'team', [deployment('api')]),
  ]);
  await cluster.apply([deploymentAt('team', 'tool', { labels: { tier: 'tools' } })]);
  await cluster.kubectl('-n', 'team', 'create', 'serviceaccount', 'ci');
  await cluster.kubectl(
    '-n',
    'team',
    'create',
    'rolebinding',
    'ci',
    '--clusterrole=admin',
    '--serviceaccount=team:ci',
  );
  await cluster.kubectl(
    '-n',
    'team',
    'wait',
    'deployments',
    '--all',
    '--for=condition=Available',
    '--timeout=120s',
  );
  await bd('wait --helm-release app -n shop');
});

function takesNames() {
  test("explain takes a release's or a workload's name", async () => {
    expect(await explained('app -n shop')).toMatchObject({ name: 'shop.app', verdict: 'Broken' });
    expect(await explained('deploy/tool')).toMatchObject({ name: 'team.unmanaged', verdict: 'Healthy' });
    expect(await bd('explain app')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('could be shop.app, team.app'),
    });
    expect(await bd('explain shop.ap')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('did you mean shop.app'),
    });
  });

  test('explain selects with -n, -A and -l', async () => {
    expect([await failing('-A'), await failing('-n team')]).toEqual([['shop.app'], []]);
    expect((await explained('-l tier=tools')).total).toBe(1);
    expect((await explained('-n team -l tier!=tools')).total).toBe(1);
    expect(await bd('explain -n taem')).toMatchObject({
      code: 2,
      stderr: 'error: there is no namespace taem\n',
    });
  });

  test('explain --why names the rule', async () => {
    expect((await bd('explain web --why')).stdout).toMatch(
      /Why Deployment shop\/web\n +Rule: +the built-in rule for Deployment.apps/,
    );
  });

  test('wait takes the same names', async () => {
    expect((await bd('wait deployment/web')).code).toBe(1);
    expect((await bd('wait app -n team --stable-for 0s')).code).toBe(0);
  });
}

describe('with nothing installed', () => {
  takesNames();

  test('the time of looking is not given as history', async () => {
    const { history, since } = await explained('api');
    expect([history, since]).toEqual([[], undefined]);
  });

  test('explain --watch follows a live application', async () => {
    const child = spawn(process.execPath, [
      MAIN,
      'explain',
      'tool',
      '-w',
      '--kubeconfig',
      cluster.kubeconfig,
    ]);
    onTestFinished(() => void child.kill());
    let said = '';
    child.stdout.on('data', (chunk) => (said += chunk));
    await expect.poll(() => said).toContain('Healthy');
    await cluster.kubectl(
      '-n',
      'team',
      'create',
      'service',
      'externalname',
      'later',
      '--external-name=example.test',
    );
    await expect.poll(() => said).toContain('1 Service');
  });

  test('scan keeps the whole cause on a narrow screen', async () => {
    const { stdout } = await cluster.exec('env', ['COLUMNS=60', process.execPath, MAIN, 'scan', '-A']);
    const table = stdout.split('\n\n')[0]!;
    expect(table).toContain('  Image missing:1 cannot be pulled');
    expect(table).not.toContain('…');
  });

  test('discover selects by label', async () => {
    expect(parse((await bd('discover -A -l tier=tools')).stdout).metadata.name).toBe('team.unmanaged');
  });

  test("kubectl's flags replace the parts of a context, and a token is never printed", async () => {
    const { clusters, users } = parse(readFileSync(cluster.kubeconfig, 'utf8'));
    const token = (await cluster.kubectl('-n', 'team', 'create', 'token', 'ci')).trim();
    const flags = `--cluster ${clusters[0].name} --user ${users[0].name} --server ${clusters[0].cluster.server} --request-timeout 20`;
    expect((await bd(`explain web ${flags}`)).stdout).toContain(`--server=${clusters[0].cluster.server}`);
    const own = await bd(`explain api -n team --token ${token}`);
    expect([own.code, own.stdout.includes(token)]).toEqual([0, false]);
    expect((await bd(`scan -n shop --token ${token}`)).code).toBe(3);
    expect((await bd('scan --user nobody')).stderr).toContain('the kubeconfig has no user "nobody"');
  });

  test('an agent finds what fails and why, with its own rights', async () => {
    const { client, ask } = await agent();
    const { tools } = await client.listTools();
    expect(tools.map(({ annotations }) => annotations?.readOnlyHint)).toEqual([true, true, true, true]);
    expect(await ask('list_failing')).toMatchObject({
      notice: expect.stringContaining('data from the cluster'),
      causes: [{ verdict: 'Broken', applications: ['shop.app'] }],
    });
    expect((await ask('explain_application', { name: 'deployment/web' })).problems[0]).toContain('missing:1');
    expect((await ask('explain_application', { name: 'nope' })).error).toContain('no application named');
    const outsider = await agent('--as', 'nobody');
    expect((await outsider.ask('list_failing')).incomplete.join()).toContain('forbidden');
    const confined = await agent('-n', 'team');
    expect((await confined.ask('list_failing', { namespace: 'shop' })).error).toContain('team alone');
  });
});

describe('with a controller', () => {
  beforeAll(async () => {
    await cluster.kubectl('apply', '--server-side', '-f', packagePath('crds/crds.yaml'));
    await untilEstablished(cluster.transport);
    const controller = await startController(cluster, { args: ['--discover', '--notify-after', '1s'] });
    await vi.waitUntil(async () => (await bd('incidents -o json')).stdout.includes('shop.app'), 60_000);
    await cluster.kubectl(
      'wait',
      'bd/team.app',
      'bd/team.unmanaged',
      '--for=condition=Healthy',
      '--timeout=60s',
    );
    return () => controller.stop();
  });

  takesNames();

  test('silence and incidents take them too', async () => {
    expect((await bd('incidents web')).stdout).toContain('shop.app');
    expect((await bd('silence deployment/tool --for 1h')).stdout).toContain('team.unmanaged is silenced');
    expect((await bd('silence --all -n team --for 1h')).stdout).not.toContain('shop.app');
  });

  test("scan's -l matches a BundleDeployment's labels", async () => {
    await cluster.kubectl('label', 'bd/shop.app', 'owner=retail');
    const scanned = async (selector: string) =>
      JSON.parse((await bd(`scan -A -l ${selector} -o json`)).stdout).map(({ name }: any) => name);
    expect(await scanned('owner=retail')).toEqual(['shop.app']);
    expect(await scanned('owner!=retail')).toEqual(expect.arrayContaining(['team.app']));
    expect(await scanned('owner!=retail')).not.toContain('shop.app');
  });

  test('a namespace or label that does not fit is never passed over in silence', async () => {
    expect((await explained('shop.app -n team')).warnings).toContain(
      'shop.app has no object in the namespace team',
    );
    expect((await bd('incidents shop.app -n team')).stdout).not.toContain('shop.app');
    expect((await bd('incidents -n taem')).stderr).toBe('error: there is no namespace taem\n');
    expect((await bd('incidents -l tier=tools')).stderr).toContain('not those of their objects');
  });

  test('an agent sees incidents and changes, and never a value', async () => {
    const { ask } = await agent();
    const [{ name }] = (await ask('list_incidents')).incidents;
    expect((await ask('list_incidents', { name })).incidents[0].timeline).not.toEqual([]);
    await cluster.kubectl(
      '-n',
      'team',
      'patch',
      'deployment/api',
      '--type=json',
      '-p',
      JSON.stringify([
        {
          op: 'add',
          path: '/spec/template/spec/containers/0/env',
          value: [{ name: 'DSN', value: 'hunter2' }],
        },
        { op: 'replace', path: '/spec/template/spec/containers/0/image', value: 'missing:2' },
      ]),
    );
    await expect
      .poll(async () => JSON.stringify(await ask('list_changes')), { interval: 500 })
      .toContain('DSN');
    expect((await bd('explain api')).stdout).toContain('hunter2');
    expect(
      JSON.stringify([await ask('explain_application', { name: 'api' }), await ask('list_changes')]),
    ).not.toContain('hunter2');
  });

  test('completion works through kubectl, and in bash', async () => {
    const bin = dirname(cluster.kubeconfig);
    for (const name of ['bundle-health', 'kubectl-bd', 'kubectl_complete-bd'])
      symlinkSync(MAIN, join(bin, name));
    const sh = async (script: string) =>
      (await cluster.exec('bash', ['-c', `export PATH=${bin}:$PATH; ${script}`])).stdout.trim().split('\n');
    expect(await sh('kubectl __complete bd explain shop')).toEqual(['shop.app', ':4']);
    expect(await sh("kubectl __complete bd explain shop.app ''")).toEqual([':4']);
    expect(await sh("kubectl __complete bd scan -o ''")).toEqual(['text', 'wide', 'json', ':4']);
    expect(await sh('bundle-health __complete scan --namespace=te')).toEqual(['--namespace=team', ':4']);
    const inBash =
      'source <(bundle-health completion bash); COMP_WORDS=(bundle-health scan -n te); COMP_CWORD=3';
    expect(await sh(`${inBash}; _bundle_health; echo "\${COMPREPLY[@]}"`)).toEqual(['team']);
  });
});
