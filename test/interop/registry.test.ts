import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import { beforeAll, describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { DEFAULT_NAMESPACE } from '../../src/api/names.js';
import { startChild } from '../../src/sandbox/process.js';
import { freePort, retryingTakenPorts, untilUp } from '../../src/sandbox/startup.js';
import { bundleDeployment, installStateIs } from '../support/bundles.js';
import { useCluster } from '../support/cluster.js';
import { startController } from '../support/controller.js';
import { bundleOf, symlink, tar } from '../support/sources/archive.js';
import { TestRegistry, sha256 } from '../support/sources/registry.js';
import { generateTls, PASSWORD, USERNAME } from '../support/sources/server.js';

/** The bcrypt hash of `PASSWORD`. The registry takes no other kind, and Node cannot make one. */
const PASSWORD_HASH = '$2b$04$VO4k2tX2eMLc7BHg94Miy.wRBUaUCEm1e2TvKQEvZzrNfEXTUMeXa';

const cluster = useCluster();
const tls = await generateTls();
let host: string;

function write(path: string, content: string | Buffer): string {
  const full = join(cluster.directory, path);
  mkdirSync(join(full, '..'), { recursive: true });
  writeFileSync(full, content);
  return full;
}

async function run(program: string, ...args: string[]): Promise<string> {
  const { stdout } = await promisify(execFile)(program, args, { env: cluster.env }).catch((error) => {
    throw error.code === 'ENOENT' ? new Error(`install Debian's package "${program}"`) : error;
  });
  return stdout.trim();
}

async function startRegistry(): Promise<string> {
  const addr = `127.0.0.1:${await freePort()}`;
  const config = stringify({
    version: '0.1',
    storage: { filesystem: { rootdirectory: join(cluster.directory, 'registry') } },
    http: {
      addr,
      tls: { certificate: write('registry.crt', tls.cert), key: write('registry.key', tls.key) },
    },
    auth: { htpasswd: { realm: 'test', path: write('htpasswd', `${USERNAME}:${PASSWORD_HASH}\n`) } },
  });
  const child = await startChild('docker-registry', ['serve', write('registry.yaml', config)], {
    logFile: join(cluster.directory, 'registry.log'),
  });
  cluster.defer(() => child.stop('SIGKILL'));
  await untilUp('docker-registry', child, async () => child.logs().includes('listening on'));
  return addr;
}

/** An OCI layout for skopeo to copy from: a base layer with a link, and a layer that deletes from it. */
function writeLayout(name: string): string {
  const layers = [
    tar({ bin: symlink('usr/bin'), ...bundleOf(`${name}-dropped`) }),
    tar({ ...bundleOf(name), [`manifests/.wh.${name}-dropped.yaml`]: '' }),
  ];
  const store = new TestRegistry();
  const manifest = store.image(
    name,
    layers.map((layer) => gzipSync(layer)),
    undefined,
    {
      rootfs: { type: 'layers', diff_ids: layers.map((layer) => sha256(layer)) },
    },
  );
  const index = store.index('index', [{ ...manifest, platform: { os: 'linux', architecture: 'amd64' } }]);
  for (const [digest, content] of store.blobs) write(`${name}/blobs/${digest.replace(':', '/')}`, content);
  write(`${name}/oci-layout`, '{"imageLayoutVersion": "1.0.0"}');
  write(`${name}/index.json`, JSON.stringify({ schemaVersion: 2, manifests: [index] }));
  return join(cluster.directory, name);
}

function install(name: string, pullSecret?: string) {
  const image = { ref: `${host}/team/shop:${name}`, pullSecret, certificateData: tls.ca };
  return cluster.apply(
    bundleDeployment(name, { installNamespace: 'default', source: { type: 'image', image } }),
  );
}

beforeAll(async () => {
  await run('docker-registry', '--version');
  host = await retryingTakenPorts(startRegistry);
  await cluster.kubectl('create', 'namespace', DEFAULT_NAMESPACE);
  const login = [`--docker-server=${host}`, `--docker-username=${USERNAME}`, `--docker-password=${PASSWORD}`];
  await cluster.kubectl('create', 'secret', 'docker-registry', 'pull', '-n', DEFAULT_NAMESPACE, ...login);
  await (await startController(cluster)).ready();
});

describe.concurrent("Docker's registry, with TLS and a password", () => {
  it.each([
    ['oci', ['--format=oci']],
    ['v2s2', ['--format=v2s2']],
    ['zstd', ['--format=oci', '--dest-compress-format=zstd']],
    ['chunked', ['--format=oci', '--dest-compress-format=zstd:chunked']],
  ])('serves what skopeo pushed as %s', async (format, formatFlags) => {
    const target = `docker://${host}/team/shop:${format}`;
    const certificates = `--dest-cert-dir=${join(write(`${format}-trust/ca.crt`, tls.ca), '..')}`;
    const flags = ['--all', ...formatFlags, `--dest-creds=${USERNAME}:${PASSWORD}`, certificates];
    const digestFile = write(`${format}.digest`, '');
    await run('skopeo', 'copy', ...flags, `--digestfile=${digestFile}`, `oci:${writeLayout(format)}`, target);

    await install(format, 'pull');
    const { resolvedSource } = await cluster.until(format, installStateIs('InstallationSucceeded'));
    expect(resolvedSource?.image?.ref).toBe(`${host}/team/shop@${readFileSync(digestFile, 'utf8')}`);
    expect(await cluster.get('configmap', format)).toMatchObject({ data: { key: 'v' } });
    expect(await cluster.get('configmap', `${format}-dropped`)).toBeUndefined();
  });

  it.each([
    ['anonymous', undefined, 'it needs a pullSecret (HTTP 401 Unauthorized, UNAUTHORIZED)'],
    ['unknown', 'pull', 'not found in the registry (HTTP 404 Not Found, MANIFEST_UNKNOWN)'],
  ])('explains why an %s pull fails', async (name, pullSecret, cause) => {
    await install(name, pullSecret);
    await cluster.until(name, installStateIs('InstallFailed', cause));
  });
});
