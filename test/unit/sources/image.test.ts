import { randomBytes } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { unpack } from '../../../src/sources/unpack.js';
import {
  bundleOf,
  configMapYaml,
  followedByZeros,
  symlink,
  tar,
  tarEntry,
  tgz,
  REAL_ZSTD,
  zstd,
  type Entries,
} from '../../support/sources/archive.js';
import { contextWith, outcomeOf, secret } from '../../support/sources/context.js';
import { behindTokens, DOCKER, OCI, sha256, TestRegistry } from '../../support/sources/registry.js';
import {
  behindPassword,
  generateTls,
  LOGIN,
  PASSWORD,
  redirectingTo,
  USERNAME,
  useServers,
} from '../../support/sources/server.js';

const serve = useServers();
const registry = new TestRegistry();
const open = await serve(registry.handler);
const v1 = registry.image('v1', [tgz(bundleOf('a'))]);

const image = (ref: string, more = {}) => ({ type: 'image' as const, image: { ref, ...more } });
const pull = (version: string) => outcomeOf(image(`${open.host}/shop${version}`));

function pullLayers(layers: Buffer[], types = OCI) {
  return pull(`@${registry.image('scratch', layers, types).digest}`);
}

describe('manifests', () => {
  it('pins a tag to its digest, through a mirror', async () => {
    const context = contextWith([], { mirrors: new Map([['quay.io', open.url]]) });
    const { manifests, resolved } = await unpack(image('quay.io/team/shop:v1'), context);
    expect(manifests.map(({ origin }) => origin)).toEqual(['manifests/a.yaml:1']);
    expect(resolved).toEqual(image(`quay.io/team/shop@${v1.digest}`));
    expect(await outcomeOf(resolved, context)).toEqual(['a']);
  });

  it.each([OCI, DOCKER])('passes over attestations in a $index, and pins the index', async (types) => {
    const entry = (name: string, os: string, architecture: string) => ({
      ...registry.image(name, [tgz(bundleOf(name))], types),
      platform: { os, architecture },
    });
    const others = [entry('provenance', 'unknown', 'unknown'), entry('arm', 'linux', 'arm64')];
    const { digest } = registry.index('all', [...others, entry('amd', 'linux', 'amd64')], types);
    registry.index('nested', [registry.index('some', others, types)], types);
    registry.index('none', others.slice(0, 1), types);
    expect(await pull(':all')).toEqual(['amd']);
    expect(await pull(':nested')).toEqual(['arm']);
    expect(await pull(':none')).toContain('the index lists no image');
    expect((await unpack(image(`${open.host}/shop:all`), contextWith())).resolved.image?.ref).toContain(
      digest,
    );
  });

  it('names an unknown image', async () => {
    expect(await pull(':v9')).toBe(
      `cannot pull ${open.host}/shop:v9: not found in the registry (HTTP 404 Not Found, MANIFEST_UNKNOWN)`,
    );
  });

  it('refuses a manifest that does not match its digest', async () => {
    const forged = registry.image('forged', [tgz(bundleOf('forged'))]);
    registry.index('parent', [forged]);
    registry.blobs.set(forged.digest, registry.blobs.get(v1.digest)!);
    for (const version of [`@${forged.digest}`, ':forged', ':parent']) {
      expect(await pull(version)).toContain(`digest mismatch: the content is not ${forged.digest}`);
    }
  });

  it.each([
    ['another archive', () => tgz(bundleOf('x'))],
    ['noise', (layer: Buffer) => randomBytes(layer.length)],
    ['a flipped bit', (layer: Buffer) => Buffer.from(layer).fill(layer[60]! ^ 1, 60, 61)],
    ['a longer blob', (layer: Buffer) => Buffer.concat([layer, Buffer.alloc(10)])],
    ['a shorter blob', (layer: Buffer) => layer.subarray(0, -10)],
  ])('blames the digest when a layer is replaced by %s', async (_name, tamper) => {
    const layer = tgz({ ...bundleOf('a'), filler: randomBytes(300_000) });
    registry.image('tampered', [layer]);
    registry.blobs.set(sha256(layer), tamper(layer));
    expect(await pull(':tampered')).toContain(`digest mismatch: the content is not ${sha256(layer)}`);
  });
});

describe('layers', () => {
  const base = { ...bundleOf('a'), 'manifests/sub/b.yaml': configMapYaml('b') };

  it.each<[string, Entries, string[]]>([
    ['adds a file', bundleOf('c'), ['a', 'c', 'b']],
    ['replaces a file', { './manifests/a.yaml': configMapYaml('new') }, ['new', 'b']],
    ['repeats a directory', { 'manifests/': { type: 'Directory' } }, ['a', 'b']],
    ['deletes a file', { 'manifests/.wh.a.yaml': '' }, ['b']],
    ['deletes a directory', { 'manifests/.wh.sub': '' }, ['a']],
    ['replaces a directory by a file', { 'manifests/sub': '' }, ['a']],
    ['empties a directory, after adding to it', { ...bundleOf('c'), 'manifests/.wh..wh..opq': '' }, ['c']],
    ['empties the root', { ...bundleOf('c'), '.wh..wh..opq': '' }, ['c']],
    ['deletes manifests/', { '.wh.manifests': '', 'top.yaml': configMapYaml('top') }, ['top']],
    [
      'holds a system',
      { bin: symlink('usr/bin'), 'etc/x.yaml': '[', 'dev/null': { type: 'CharacterDevice' } },
      ['a', 'b'],
    ],
    ['is empty', {}, ['a', 'b']],
  ])('applies a layer that %s', async (_name, entries, names) => {
    expect(await pullLayers([tgz(base), tgz(entries)])).toEqual(names);
  });

  it('reads plain tar layers', async () => {
    expect(
      await pullLayers([tar(base)], { ...OCI, layer: 'application/vnd.oci.image.layer.v1.tar' }),
    ).toEqual(['a', 'b']);
  });

  it('refuses what it cannot read or must not', async () => {
    const bomb = (path: string, mebibytes: number) =>
      followedByZeros(tarEntry(path, { size: mebibytes * 2 ** 20 }), mebibytes);
    const encrypted = { ...OCI, layer: `${OCI.layer}+encrypted` };
    expect(await pullLayers([tar(base)], encrypted)).toContain('+encrypted" are not supported');
    expect(await pullLayers([tgz({ 'manifests/a.yaml': symlink('/x') })])).toContain('is a link');
    expect(await pullLayers([tgz({ ...base, '../x': '' })])).toContain('../x is refused');
    expect(await pullLayers([bomb('manifests/a.yaml', 65)])).toContain(
      'bundle is larger than the limit of 64 MiB',
    );
    expect(await pullLayers([bomb('a', 100), bomb('b', 200)])).toContain(
      'image is larger than the limit of 256 MiB',
    );
  });
});

describe('zstd layers', () => {
  const ZSTD = { ...OCI, layer: 'application/vnd.oci.image.layer.v1.tar+zstd' };
  const content = tar(bundleOf('a'));
  const skippable = Buffer.from('502a4d1803000000010203', 'hex');

  it.each([
    ['several frames, as zstd:chunked writes them', [content.subarray(0, 600), content.subarray(600)]],
    ['more than its first claims of memory', [tar({ ...bundleOf('a'), filler: Buffer.alloc(13 * 2 ** 20) })]],
  ])('reads %s', async (_name, frames) => {
    const layer = Buffer.concat(frames.flatMap((frame) => [zstd(frame), skippable]));
    expect(await pullLayers([layer], ZSTD)).toEqual(['a']);
  });

  it('reads what the zstd program wrote', async () => {
    expect(await pullLayers([REAL_ZSTD, tgz(bundleOf('b'))], ZSTD)).toEqual(['a', 'b']);
  });

  it('refuses damaged data and a bomb', async () => {
    const layer = REAL_ZSTD;
    const bomb = Buffer.concat(Array(257).fill(zstd(Buffer.alloc(2 ** 20))));
    expect(await pullLayers([layer.subarray(0, -9)], ZSTD)).toContain('the zstd data is damaged');
    expect(await pullLayers([Buffer.from(layer).fill(255, 20, 40)], ZSTD)).toContain(
      'the zstd data is damaged',
    );
    expect(await pullLayers([bomb], ZSTD)).toContain('larger than the limit of 256 MiB');
  });
});

describe('artifacts', () => {
  const [a, b] = [configMapYaml('a'), configMapYaml('b')];
  const FLUX = {
    ...OCI,
    config: 'application/vnd.cncf.flux.config.v1+json',
    layer: 'application/vnd.cncf.flux.content.v1.tar+gzip',
  };
  const ORAS = {
    ...OCI,
    config: 'application/vnd.oci.empty.v1+json',
    layer: 'application/vnd.oci.image.layer.v1.tar',
  };
  const pullFiles = (files: Record<string, string | Buffer>, types = ORAS) =>
    pull(`@${registry.artifact('files', files, types).digest}`);

  it("reads the subfolders of Flux's, and of no container image", async () => {
    const layer = tgz({ 'a.yaml': a, 'apps/web/b.yaml': b, '.github/ci.yaml': '[' });
    expect(await pullLayers([layer], FLUX)).toEqual(['a', 'b']);
    expect(await pullLayers([layer], OCI)).toEqual(['a']);
  });

  it.each([
    ['files', { 'a.yaml': a, 'deploy/b.yaml': b, 'README.md': '[', 'empty.yaml': '' }],
    ['a file and a directory', { 'a.yaml': a, deploy: tgz({ 'deploy/b.yaml': b }) }],
    ['an archive', { 'bundle.tar': tar({ 'manifests/a.yaml': a, 'manifests/b': b }) }],
  ])('reads %s that ORAS pushed, whatever the media type', async (_name, files) => {
    expect(await pullFiles(files)).toEqual(['a', 'b']);
    expect(await pullFiles(files, { ...ORAS, layer: 'application/yaml' })).toEqual(['a', 'b']);
  });

  it('refuses a file that climbs or was replaced', async () => {
    expect(await pullFiles({ '../a.yaml': a })).toContain('it contains ".."');
    const { digest } = registry.artifact('replaced', { 'a.yaml': `${a}#` }, ORAS);
    registry.blobs.set(sha256(`${a}#`), Buffer.from(`${b}#`));
    expect(await pull(`@${digest}`)).toContain('digest mismatch');
  });

  it('knows a Helm chart', async () => {
    const types = { ...OCI, config: 'application/vnd.cncf.helm.config.v1+json' };
    expect(await pullLayers([tgz({})], types)).toContain('this is a Helm chart');
  });
});

describe('logging in', () => {
  const from = (host: string, more = {}, context = contextWith()) =>
    outcomeOf(image(`${host}/shop:v1`, more), context);

  it('takes anonymous tokens, and renews them', async () => {
    expect(await from((await serve(behindTokens(registry.handler, { password: false }))).host)).toEqual([
      'a',
    ]);
  });

  it.each([
    ['Basic', behindPassword(registry.handler)],
    ['Bearer', behindTokens(registry.handler, { password: true })],
  ])('answers a %s challenge with either kind of Secret', async (_name, handler) => {
    const { host } = await serve(handler);
    const auths = { [host]: { username: USERNAME, password: PASSWORD } };
    const docker = contextWith([secret('docker', { '.dockerconfigjson': JSON.stringify({ auths }) })]);
    expect(await from(host, { pullSecret: 'login' })).toEqual(['a']);
    expect(await from(host, { pullSecret: 'docker' }, docker)).toEqual(['a']);
    expect(await from(host)).toContain('HTTP 401');
    const refused = await from(host, { pullSecret: 'wrong' });
    expect(refused).toContain('the credentials were refused');
    expect(refused).not.toContain('Basic');
  });

  it('gives no credentials to where it is redirected, even when challenged there', async () => {
    const storage = await serve(registry.handler);
    const greedy = await serve(behindTokens(registry.handler, { password: true }));
    const via = async (url: string) =>
      from((await serve(behindPassword(redirectingTo(url)))).host, { pullSecret: 'login' });
    expect(await via(storage.url)).toEqual(['a']);
    expect(await via(greedy.url)).toContain('HTTP 401');
    expect(await from((await serve(redirectingTo(greedy.url))).host, { pullSecret: 'login' })).toContain(
      'HTTP 401',
    );
    expect([...storage.requests, ...greedy.requests].filter(({ headers }) => headers.authorization)).toEqual(
      [],
    );
  });

  const dockerLogin = (host: string) => {
    const auths = { [host]: { username: USERNAME, password: PASSWORD } };
    return contextWith([secret('docker', { '.dockerconfigjson': JSON.stringify({ auths }) })]);
  };

  it('takes a token from where the registry redirects, and sends it nowhere else', async () => {
    const backend = await serve(behindTokens(registry.handler, { password: false }));
    const front = await serve(redirectingTo(backend.url));
    expect(await from(front.host)).toEqual(['a']);
    expect(await from(front.host, { pullSecret: 'login' })).toEqual(['a']);
    expect(front.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
    expect(backend.requests.map(({ headers }) => headers.authorization)).not.toContain(LOGIN);
  });

  it("logs in where the registry redirects with that host's own entry", async () => {
    const backend = await serve(behindTokens(registry.handler, { password: true }));
    const { host } = await serve(redirectingTo(backend.url));
    expect(await from(host, { pullSecret: 'docker' }, dockerLogin(backend.host))).toEqual(['a']);
    expect(await from(host, { pullSecret: 'docker' }, dockerLogin(host))).toContain(
      `Secret docker has no credentials for ${backend.host}`,
    );
  });

  it('pulls anonymously when the Secret has no entry for the host, and says so if that fails', async () => {
    const { host } = await serve(behindPassword(registry.handler));
    const elsewhere = dockerLogin('other.test');
    expect(await from(open.host, { pullSecret: 'docker' }, elsewhere)).toEqual(['a']);
    expect(await from(host, { pullSecret: 'docker' }, elsewhere)).toContain(
      `Secret docker has no credentials for ${host}`,
    );
  });

  it('verifies TLS unless told otherwise', async () => {
    const tls = await generateTls();
    const { host } = await serve(registry.handler, tls);
    expect(await from(host)).toContain('the TLS certificate is not trusted');
    expect(await from(host, { certificateData: tls.ca })).toEqual(['a']);
    expect(await from(host, { insecureSkipTLSVerify: true })).toEqual(['a']);
  });
});
