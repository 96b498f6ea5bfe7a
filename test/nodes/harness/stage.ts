import { copyFile, mkdir, readdir, realpath, symlink, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { packagePath } from '../../../src/sandbox/package.js';
import { CacheEntry } from '../../../src/sandbox/programs/cache.js';
import { executables } from '../../../src/sandbox/programs/search.js';
import type { Stage } from './layout.js';
import { findNodePrograms, SYSTEM_PATH } from './programs.js';
import { run, timed } from './run.js';

/** Copies everything in, because the user inside may be unable to read the checkout or the caches where they are. */
export async function fillStage(stage: Stage): Promise<void> {
  // Containers run as several users, and all must be able to read the images' files.
  process.umask(0o022);
  for (const folder of Object.values(stage)) await mkdir(folder, { recursive: true });
  const { programs, nodePrefix } = await findNodePrograms();
  const copies = Promise.all([
    ...Object.entries(programs).map(([name, path]) => copyFile(path, join(stage.bin, name))),
    stageProject(stage),
    stageBusybox(stage.busyboxImage),
    stageNode(stage.nodeImage, nodePrefix),
  ]);
  await timed('copied the checkout and the programs', copies);
  // conda-forge's Node.js looks for OpenSSL's settings in the cache, and will not start if it may not read them.
  const node = `#!/bin/sh\nOPENSSL_CONF=/dev/null exec ${stage.nodeImage}/usr/local/bin/node "$@"\n`;
  await writeFile(join(stage.bin, 'node'), node, { mode: 0o755 });
}

/** The image is built with no network, so this install also fills the cache that the Dockerfile's will use. */
async function stageProject({ project, npmCache }: Stage): Promise<void> {
  const names = (await readdir(packagePath(''))).filter((name) => !['.git', 'node_modules'].includes(name));
  await run('cp', ['-R', ...names.map((name) => packagePath(name)), project]);
  await run('chmod', ['-R', 'a+rX', project]);
  const cache = new CacheEntry('npm', [], process.env).path;
  const flags = ['--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--prefer-offline'];
  await run('npm', ['ci', ...flags, `--prefix=${project}`, `--cache=${cache}`]);
  await run('cp', ['-R', join(cache, '_cacache'), npmCache]);
}

async function copyInto(root: string, path: string, source = path): Promise<void> {
  await mkdir(dirname(join(root, path)), { recursive: true });
  await copyFile(source, join(root, path));
}

/** A program's shared libraries, each at the path where the loader finds it. A static program has none. */
async function librariesOf(program: string): Promise<string[]> {
  const listing = await run('ldd', [program]).catch(() => '');
  return [...listing.matchAll(/(\/.*) \(0x/g)].map(([, path]) => join(path));
}

async function stageBusybox(root: string): Promise<void> {
  const [busybox] = executables('busybox', SYSTEM_PATH);
  await copyInto(root, 'bin/busybox', busybox);
  for (const library of await librariesOf(busybox)) await copyInto(root, library);
  for (const applet of (await run(busybox, ['--list'])).trim().split('\n')) {
    if (applet !== 'busybox') await symlink('busybox', join(root, 'bin', applet));
  }
  await run('install', ['-d', '-m', '1777', join(root, 'tmp')]);
}

/** Stands in for node:24-slim: a shell, and Node.js with npm under /usr/local. */
async function stageNode(root: string, link: string): Promise<void> {
  const prefix = await realpath(link);
  const local = join(root, 'usr/local');
  await stageBusybox(root);
  await copyInto(local, 'bin/node', join(prefix, 'bin/node'));
  for (const library of await librariesOf(join(prefix, 'bin/node'))) {
    if (library.startsWith(prefix)) await copyInto(local, relative(prefix, library), library);
    else await copyInto(root, library);
  }
  await run('cp', ['-R', join(prefix, 'lib/node_modules'), join(local, 'lib')]);
  await symlink('../lib/node_modules/npm/bin/npm-cli.js', join(local, 'bin/npm'));
  await mkdir(join(root, 'usr/bin'), { recursive: true });
  await symlink('/bin/busybox', join(root, 'usr/bin/env'));
  // npm files what it has cached under the registry's address.
  const registry = (await run('npm', ['config', 'get', 'registry'])).trim();
  await mkdir(join(local, 'etc'));
  await writeFile(join(local, 'etc/npmrc'), `offline=true\ncache=/npm-cache\nregistry=${registry}\n`);
  await run('chmod', ['-R', 'a+rX', root]);
}
