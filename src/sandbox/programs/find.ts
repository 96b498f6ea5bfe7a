import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { cacheDirectory, fillCache } from './cache.js';
import { KUBERNETES_VERSION, PROGRAM_NAMES, type Programs } from './catalog.js';
import { condaInstall } from './conda.js';

export interface FindOptions {
  onProgress?: (message: string) => void;
}

async function install(name: string, packages: string[], { onProgress }: FindOptions): Promise<string> {
  const entry = join(cacheDirectory(process.env), name);
  if (!existsSync(entry)) {
    onProgress?.(`installing ${packages.join(', ')} from conda-forge`);
    await fillCache(entry, (directory) =>
      condaInstall('micromamba', packages, join(directory, 'root'), process.env),
    );
  }
  return join(entry, 'root', 'bin');
}

export async function findPrograms(options: FindOptions = {}): Promise<Programs> {
  const packages = [
    `kubernetes-server=${KUBERNETES_VERSION}`,
    `kubernetes-client=${KUBERNETES_VERSION}`,
    'etcd',
  ];
  const bin = await install(`kubernetes-${KUBERNETES_VERSION}`, packages, options);
  return Object.fromEntries(PROGRAM_NAMES.map((name) => [name, join(bin, name)])) as Programs;
}

export async function findHelm(options: FindOptions = {}): Promise<string> {
  return join(await install('helm-4', ['kubernetes-helm=4'], options), 'helm');
}
