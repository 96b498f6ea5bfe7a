import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { Parser } from 'tar';
import { afterAll, expect, test } from 'vitest';
import { startRegistry } from '../../../src/sandbox/registry.js';

const registry = await startRegistry();
afterAll(() => registry.stop());

async function pull(path: string, digest: string) {
  const body = Buffer.from(await (await fetch(`${registry.url}/v2/team/app/${path}`)).arrayBuffer());
  expect(`sha256:${createHash('sha256').update(body).digest('hex')}`).toBe(digest);
  return body;
}

test('a pushed image comes back whole, by tag and by digest', async () => {
  const files = { 'manifests/a.yaml': 'a'.repeat(512), [`manifests/${'é'.repeat(120)}.yaml`]: 'b: 1' };
  const digest = registry.push('team/app', 'v1', files);
  registry.push('team/app', 'v1', { other: '' });
  await pull('manifests/v1', registry.push('team/app', 'v2', { other: '' }));
  const [layer] = JSON.parse(String(await pull(`manifests/${digest}`, digest))).layers;

  const unpacked: Record<string, string> = {};
  const parser = new Parser({
    strict: true,
    onReadEntry: (entry) => void entry.on('data', (chunk) => (unpacked[entry.path] = String(chunk))),
  });
  const ended = once(parser, 'end');
  parser.end(await pull(`blobs/${layer.digest}`, layer.digest));
  await ended;
  expect(unpacked).toEqual(files);
});

test.for([
  ['GET', 'team/app/manifests/absent', 404, 'MANIFEST_UNKNOWN'],
  ['GET', 'team/app/blobs/sha256:00', 404, 'BLOB_UNKNOWN'],
  ['PUT', 'team/app/manifests/v1', 405, 'UNSUPPORTED'],
] as const)('%s %s is refused', async ([method, path, status, code]) => {
  const response = await fetch(`${registry.url}/v2/${path}`, { method });
  expect(response.status).toBe(status);
  expect(await response.json()).toMatchObject({ errors: [{ code }] });
});
