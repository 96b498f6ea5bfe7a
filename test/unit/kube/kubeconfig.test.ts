import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { afterAll, afterEach, expect, test, vi } from 'vitest';
import { findLogin } from '../../../src/kube/kubeconfig.js';

const directory = mkdtempSync(join(tmpdir(), 'kubeconfig-'));
afterAll(() => rmSync(directory, { recursive: true }));
afterEach(() => void vi.unstubAllEnvs());

function write(name: string, content: string, mode = 0o600): string {
  writeFileSync(join(directory, name), content, { mode });
  return join(directory, name);
}

function kubeconfig(name: string, user: object, port = 1): string {
  write('ca.crt', 'CA');
  return write(
    `${name}.yaml`,
    JSON.stringify({
      clusters: [
        { name, cluster: { server: `https://127.0.0.1:${port}`, 'certificate-authority': 'ca.crt' } },
      ],
      users: [{ name, user }],
      contexts: [{ name, context: { cluster: name, user: name } }],
      'current-context': name,
    }),
  );
}

test('a token file is read afresh, from beside the kubeconfig', async () => {
  const login = findLogin({ kubeconfig: kubeconfig('file', { tokenFile: 'token' }) });
  for (const token of ['first', 'second']) {
    write('token', `${token}\n`);
    expect(await login.credentials()).toMatchObject({
      ca: Buffer.from('CA'),
      headers: { Authorization: `Bearer ${token}` },
    });
  }
});

test('a client certificate may be data or a file', async () => {
  write('key.pem', 'KEY');
  const login = findLogin({
    kubeconfig: kubeconfig('cert', { 'client-certificate-data': btoa('CERT'), 'client-key': 'key.pem' }),
  });
  expect(await login.credentials()).toMatchObject({ cert: Buffer.from('CERT'), key: Buffer.from('KEY') });
});

test('an exec plugin is run, and its connections can still be kept alive', async () => {
  write('plugin', `#!/bin/sh\necho '{"status": {"token": "plugged"}}'\n`, 0o700);
  const credentials = await findLogin({
    kubeconfig: kubeconfig('exec', { exec: { command: './plugin' } }),
  }).credentials();
  expect(credentials).toMatchObject({ ca: Buffer.from('CA'), headers: { Authorization: 'Bearer plugged' } });
  expect(credentials).not.toHaveProperty('agent');
});

test('files are merged, and the first names the current context', () => {
  vi.stubEnv(
    'KUBECONFIG',
    [kubeconfig('a', {}, 1), join(directory, 'absent'), kubeconfig('b', {}, 2)].join(delimiter),
  );
  expect([findLogin({}).server, findLogin({ context: 'b' }).server]).toEqual([
    'https://127.0.0.1:1',
    'https://127.0.0.1:2',
  ]);
  expect(() => findLogin({ context: 'c' })).toThrow('no usable context "c"; pass --context (it has: a, b)');
});

test('a broken file is not quoted', () => {
  expect(() => findLogin({ kubeconfig: write('broken', 'a: 1\ntoken: "hunter2\n') })).toThrow(
    /: it is not valid YAML at line \d$/,
  );
});
