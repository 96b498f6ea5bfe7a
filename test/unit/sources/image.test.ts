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
  type Entries,
} from '../../support/sources/archive.js';
import { contextWith, outcomeOf, secret } from '../../support/sources/context.js';
import { behindTokens, DOCKER, OCI, sha256, TestRegistry } from '../../support/sources/registry.js';
import {
  behindPassword,
  generateTls,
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
    const zstd = { ...OCI, layer: 'application/vnd.oci.image.layer.v1.tar+zstd' };
    expect(await pullLayers([tar(base)], zstd)).toContain('tar+zstd" are not supported');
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

  it('verifies TLS unless told otherwise', async () => {
    const tls = await generateTls();
    const { host } = await serve(registry.handler, tls);
    expect(await from(host)).toContain('the TLS certificate is not trusted');
    expect(await from(host, { certificateData: tls.ca })).toEqual(['a']);
    expect(await from(host, { insecureSkipTLSVerify: true })).toEqual(['a']);
  });
});
