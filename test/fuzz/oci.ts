// A registry that sends damaged challenges, manifests and layers, and damaged references and pull Secrets.
// After a build: npx tsx test/fuzz/oci.ts SECONDS SEED

import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { Pax } from 'tar';
import { apiOf } from '../../src/sources/image.js';
import { keyringOf } from '../../src/sources/oci/pull-secret.js';
import { formatReference, parseReference } from '../../src/sources/oci/reference.js';
import { unpack } from '../../src/sources/unpack.js';
import { bundleOf, configMapYaml, REAL_ZSTD, symlink, tar, tarEntry } from '../support/sources/archive.js';
import { fuzz, listen, SECRET, type Random } from '../support/sources/fuzz.js';

const KNOWN = new RegExp(
  [
    '^image.ref is not a valid|^Secret pull needs|^the bundle is empty|^.+:\\d+: |is a link, and',
    'digest mismatch|not a tar archive|data is damaged|than the limit of|not supported|is not a regular file',
    'it contains "\\.\\."|no valid digest or size|not an image manifest|lists no image|Helm chart',
    'not found in the registry|the image does not exist|cannot get a token: HTTP|token service',
  ].join('|'),
);

const REFERENCES = ['nginx', 'a.test:5000/team/shop:v1', `[::1]/a__b@sha256:${'a'.repeat(64)}`];
const CHALLENGE = 'Basic realm="a", Bearer realm="/token",service=test,scope="repository:shop:pull"';
const PATHS = [
  'manifests/b.yaml',
  'manifests/b',
  'b.json',
  'manifests',
  'manifests/.wh.a.yaml',
  '.wh..wh..opq',
];
const TYPES = [
  'File',
  'Directory',
  'Link',
  'FIFO',
  'SparseFile',
  'ExtendedHeader',
  'NextFileHasLongPath',
] as const;
const WORDS = [...Array.from('/:@.-_*[]",= \\%'), '..', 'realm=', 'Bearer ', 'sha256:', 'localhost'];

const served = new Map<string, Buffer>();
let challenge: string | undefined;

const host = await listen(({ url = '', headers }, response) => {
  const name = url.startsWith('/token') ? 'token' : url.slice(url.lastIndexOf('/') + 1);
  if (challenge && name !== 'token' && !headers.authorization)
    response.writeHead(401, { 'www-authenticate': challenge });
  else if (!served.has(name)) response.writeHead(404);
  response.end(served.get(name));
});

/** The digest is right, so that the damage is met by the code behind the check. */
function put(mediaType: string, content: Buffer) {
  const digest = `sha256:${createHash('sha256').update(content).digest('hex')}`;
  served.set(digest, content);
  return { mediaType, digest, size: content.length };
}

function jsonOf(random: Random, value: object): Buffer {
  const text = JSON.stringify(random.oneIn(5) ? random.distort(value) : value);
  return random.oneIn(30) ? random.damage(text, WORDS) : Buffer.from(text);
}

/** Damages a tar header and mends its checksum. */
function damagedEntry(random: Random): Buffer {
  const entry = tarEntry(random.pick(PATHS), configMapYaml('b'));
  entry[random.pick([random.below(20), 124 + random.below(12), 156, 345])] = random.pick([
    0,
    27,
    45,
    55,
    128,
    255,
    random.below(256),
  ]);
  const sum = entry
    .fill(' ', 148, 156)
    .subarray(0, 512)
    .reduce((total, byte) => total + byte);
  entry.write(`${sum.toString(8).padStart(6, '0')}\0`, 148);
  return entry;
}

function entryOf(random: Random): Buffer {
  const path = random.oneIn(3) ? random.damage(random.pick(PATHS), WORDS).toString() : random.pick(PATHS);
  const size = random.pick([0, 1, 70, 512, 2 ** 21, 2 ** 40, -1, 1.5]);
  return random.pick([
    () => tarEntry(path, configMapYaml(`c${random.below(100)}`)),
    () => tarEntry(path, symlink('a')),
    () => tarEntry(path, { type: random.pick(TYPES), size: Math.floor(Math.abs(size)) }),
    () => new Pax({ path, size }, random.oneIn(4)).encode(),
    () => damagedEntry(random),
  ])();
}

function layerOf(random: Random) {
  const entries = Array.from({ length: random.below(3) }, () => entryOf(random));
  const archive = Buffer.concat([...entries, tar(bundleOf('a'))]);
  // Each zstd layer starts a thread, which takes as long as a hundred other cases.
  const content = random.oneIn(100)
    ? REAL_ZSTD
    : random.pick([archive, gzipSync(archive), archive.subarray(512, 582)]);
  const isDamaged = content === REAL_ZSTD || random.oneIn(5);
  const layer = put(
    'application/vnd.oci.image.layer.v1.tar+gzip',
    isDamaged ? random.damage(content) : content,
  );
  if (random.oneIn(30)) served.set(layer.digest, random.damage(content));
  return {
    ...layer,
    annotations: random.oneIn(4) ? { 'org.opencontainers.image.title': random.pick(PATHS) } : {},
  };
}

/** A realm stays a path on this server: nothing that could name another host is sent. */
function challengeOf(random: Random): string {
  const damaged = random
    .damage(CHALLENGE, WORDS)
    .toString('latin1')
    .replace(/[^ -~]/g, '');
  return /[/\\]{2}|http/i.test(damaged) ? CHALLENGE : damaged;
}

function pullSecret(config: Buffer) {
  return {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'pull' },
    data: { '.dockerconfigjson': config.toString('base64') },
  };
}

const loginsFor = (key: string) => ({
  auths: { [key]: { username: 'a', password: SECRET, auth: btoa(`a:${SECRET}`) } },
});

function readNames(random: Random): void {
  const reference = parseReference(random.damage(random.pick(REFERENCES), WORDS).toString());
  assert.deepEqual(parseReference(formatReference(reference)), reference);
  const api = apiOf(reference.registry, new Map());
  assert(new URL(`${reference.repository}/manifests/${reference.version}`, api).href.startsWith(api.href));
  const key = random.damage('https://*.test:5000/v2/team', WORDS).toString();
  keyringOf(pullSecret(jsonOf(random, loginsFor(key))), reference.repository).loginFor(api.host);
}

async function pull(random: Random): Promise<void> {
  served.clear();
  challenge = random.oneIn(3) ? challengeOf(random) : undefined;
  served.set('token', jsonOf(random, { token: SECRET }));
  const config = put(
    random.pick(['application/vnd.oci.image.config.v1+json', 'application/x.artifact']),
    Buffer.from('{}'),
  );
  const layers = Array.from({ length: 1 + random.below(2) }, () => layerOf(random));
  let manifest = jsonOf(random, { schemaVersion: 2, config, layers });
  while (random.oneIn(4)) {
    manifest = jsonOf(random, { manifests: [{ ...put('image', manifest), platform: { os: 'linux' } }] });
  }
  served.set('v1', manifest);
  const read = async () => pullSecret(Buffer.from(JSON.stringify(loginsFor(host))));
  await unpack(
    { type: 'image', image: { ref: `${host}/shop:v1`, pullSecret: 'pull' } },
    {
      signal: new AbortController().signal,
      mirrors: new Map([[host, `http://${host}`]]),
      readSecret: read,
      readConfigMap: read,
    },
  );
}

await fuzz(KNOWN, (random) => (random.oneIn(2) ? readNames(random) : pull(random)));
