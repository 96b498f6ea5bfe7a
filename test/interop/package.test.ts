import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { packagePath } from '../../src/sandbox/package.js';

// npm fetches the dependencies from its cache, or else from the registry that it is configured with.

const INSTALL_TIMEOUT_MS = 600_000;
const NOT_SOURCE = ['.git', 'node_modules', 'dist'];

const root = packagePath('');
const { name, version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const scratch = mkdtempSync(join(tmpdir(), 'bundle-health-package-'));
const copy = join(scratch, 'copy');
afterAll(() => rmSync(scratch, { recursive: true }));

/** Runs a program with the folder's own commands on the PATH, and nothing of this checkout's. */
async function run(cwd: string, program: string, ...args: string[]) {
  const inherited = process.env.PATH!.split(delimiter).filter((entry) => !entry.includes('node_modules'));
  const env = {
    ...process.env,
    PATH: [join(cwd, 'node_modules', '.bin'), dirname(inject('programs').kubectl), ...inherited].join(
      delimiter,
    ),
    KUBECONFIG: join(scratch, 'no-kubeconfig'),
    npm_config_prefer_offline: 'true',
    npm_config_audit: 'false',
    npm_config_update_notifier: 'false',
  };
  return (await promisify(execFile)(program, args, { cwd, env })).stdout;
}

beforeAll(async () => {
  cpSync(root, copy, { recursive: true, filter: (path) => !NOT_SOURCE.includes(relative(root, path)) });
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@localhost', '-c', 'commit.gpgsign=false'];
  await run(copy, 'git', 'init');
  await run(copy, 'git', 'add', '.');
  await run(copy, 'git', ...identity, 'commit', '--message=Copy the source');
});

async function pack() {
  await run(copy, 'npm', 'run', 'setup');
  await run(copy, 'npm', 'pack', `--pack-destination=${scratch}`);
  return join(scratch, `${name}-${version}.tgz`);
}

/** An empty folder, in which the package is installed before the first test. */
function useInstall(label: string, locate: () => Promise<string> | string) {
  const folder = join(scratch, label);
  beforeAll(async () => {
    mkdirSync(folder);
    writeFileSync(join(folder, 'package.json'), '{}');
    await run(folder, 'npm', 'install', await locate());
  }, INSTALL_TIMEOUT_MS);
  return folder;
}

async function expectWorkingCommand(folder: string, command: string) {
  const [program, ...prefix] = command.split(' ');
  const ask = (...args: string[]) => run(folder, program!, ...prefix, ...args);
  expect(await ask('--help')).toMatch(new RegExp(`^Usage: ${command} .*Examples:`, 's'));
  expect(await ask('--version')).toBe(`${version}\n`);
  expect(await ask('crds')).toBe(readFileSync(join(root, 'crds/crds.yaml'), 'utf8'));
  // It gets this far only if all that it imports was installed.
  await expect(ask('explain')).rejects.toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no cluster is configured'),
  });
}

const COMMANDS = ['bundle-health', 'kubectl bd'];

describe('the packed package', () => {
  const folder = useInstall('packed', pack);

  test.for(COMMANDS)('gives a working %s', (command) => expectWorkingCommand(folder, command));

  test('holds the manifests and the manual, and no source or tests', () => {
    const paths = ['deploy/monitoring/rules.yaml', 'docs/alerting.md', 'src', 'test'];
    expect(paths.filter((path) => existsSync(join(folder, 'node_modules', name, path)))).toEqual(
      paths.slice(0, 2),
    );
  });

  test('runs its demo to the end', async () => {
    expect(await run(folder, 'bundle-health', 'demo', '--exit')).toMatch(
      /InstallationBroken.*Unschedulable.*InstallationSucceeded/s,
    );
  });
});

describe('an install from a git URL', () => {
  const folder = useInstall('git', () => `git+${pathToFileURL(copy).href}`);

  test.for(COMMANDS)('gives a working %s', (command) => expectWorkingCommand(folder, command));
});
