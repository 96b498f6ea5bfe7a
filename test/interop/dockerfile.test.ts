import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { conditionOf } from '../../src/api/bundle.js';
import { packagePath } from '../../src/sandbox/package.js';
import { startChild } from '../../src/sandbox/process.js';
import { useCluster } from '../support/cluster.js';
import { bundleOf } from '../support/operations.js';

const cluster = useCluster({ controlPlaneOnly: true });

const linesOf = (file: string) =>
  readFileSync(packagePath(file), 'utf8')
    .split('\n')
    .filter((line) => line && !line.startsWith('#'));

/** The build context. `.dockerignore` leaves everything out, then names what comes back. */
function copyContext(context: string) {
  const [first, ...kept] = linesOf('.dockerignore');
  expect(first).toBe('*');
  for (const name of kept.map((line) => line.slice(1))) {
    cpSync(packagePath(name), join(context, name), { recursive: true });
  }
}

/** Carries out the instructions with a folder for each stage and this machine's Node. Returns the last stage. */
async function replay(scratch: string) {
  copyContext(join(scratch, 'context'));
  // npm exports this checkout's location to its scripts, which would lead the replay back here.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^npm_(config_local_prefix|package_|lifecycle_)/.test(name),
    ),
  );
  const stage = { root: '', workdir: '', settings: {} as Record<string, string> };
  for (const line of linesOf('Dockerfile')) {
    const [instruction, ...words] = line.split(' ');
    if (instruction === 'FROM')
      Object.assign(stage, { root: join(scratch, words[2] ?? 'image'), settings: {} });
    else if (instruction === 'WORKDIR')
      mkdirSync((stage.workdir = join(stage.root, words[0])), { recursive: true });
    else if (instruction === 'COPY') copy(scratch, words, stage.workdir);
    else if (instruction === 'RUN')
      await promisify(execFile)('sh', ['-c', words.join(' ')], { cwd: stage.workdir, env });
    else if (/^(ENV|USER|EXPOSE|ENTRYPOINT|CMD)$/.test(instruction))
      stage.settings[instruction] = words.join(' ');
    else throw new Error(`cannot replay ${line}`);
  }
  return stage;
}

function copy(scratch: string, words: string[], workdir: string) {
  const from = /^--from=(.*)/.exec(words[0])?.[1];
  const target = words.at(-1) as string;
  for (const source of words.slice(from ? 1 : 0, -1)) {
    const destination = join(workdir, target, target.endsWith('/') ? source : '');
    cpSync(join(scratch, from ?? 'context', source), destination, {
      recursive: true,
      verbatimSymlinks: true,
    });
  }
}

it("replays the Dockerfile's steps in a clean folder, and the result installs a bundle", async () => {
  const scratch = join(cluster.directory, 'docker');
  const { root, workdir, settings } = await replay(scratch);
  for (const name of ['context', 'build']) rmSync(join(scratch, name), { recursive: true });
  expect(settings.USER).toMatch(/^[1-9]\d*:/);
  expect(existsSync(join(workdir, 'node_modules/typescript'))).toBe(false);

  const [program, script] = JSON.parse(settings.ENTRYPOINT);
  expect(program).toBe('node');
  const binds = ['health-probe', 'metrics', 'webhook'].map((name) => `--${name}-bind-address=127.0.0.1:0`);
  const child = await startChild(
    process.execPath,
    [join(root, script), ...JSON.parse(settings.CMD), ...binds],
    {
      logFile: join(scratch, 'log'),
      env: { ...cluster.env, ...Object.fromEntries([settings.ENV.split('=')]) },
    },
  );
  cluster.defer(() => child.stop('SIGKILL'));

  const objects = [{ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'hello' } }];
  const probes = [{ name: 'named', cel: { rule: 'self.metadata.name.matches("^h")' } }];
  await cluster.apply(
    bundleOf('hello', { source: { type: 'inline', inline: { objects } }, health: { probes } }),
  );
  await cluster.until('hello', (status) => conditionOf(status, 'Ready')?.status === 'True');
  await expect.poll(() => child.logs()).toContain('serving with a new certificate');
  expect(await child.stop()).toMatchObject({ code: 0 });
}, 600_000);
