import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { afterAll, afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { findLogin } from '../../../src/kube/kubeconfig.js';
import { CredentialCache } from '../../../src/kube/login/credential-cache.js';
import { Transport } from '../../../src/kube/transport.js';

const directory = mkdtempSync(join(tmpdir(), 'kubeconfig-'));
afterAll(() => rmSync(directory, { recursive: true }));
afterEach(() => void vi.unstubAllEnvs());

function write(name: string, content: string | Buffer, mode = 0o600): string {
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
      contexts: [{ name, context: { cluster: name, user: name, namespace: name } }],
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

test("the login has the context's namespace", () => {
  expect(findLogin({ kubeconfig: kubeconfig('shop', {}) }).namespace).toBe('shop');
});

describe('a credential plugin', () => {
  beforeEach(() => void vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date', 'performance'] }));
  afterEach(() => void vi.useRealTimers());

  function plugin(script: string) {
    const log = write('runs', '');
    write('plugin', `#!/bin/sh\necho $$ >>'${log}'\n${script}\n`, 0o700);
    const exec = { command: './plugin', interactiveMode: 'Never' };
    const login = findLogin({ kubeconfig: kubeconfig('exec', { exec }) });
    const pids = () => readFileSync(log, 'utf8').split('\n').filter(Boolean).map(Number);
    return { login, cache: new CredentialCache(login), pids };
  }

  /** Each run gives another token. */
  const answering = (more = {}) => `echo '${JSON.stringify({ status: { token: "'$$'", ...more } })}'`;
  const HANG = 'exec sleep 1000';

  /** Waits on the real clock, since `expect.poll` would move the fake one. */
  async function until(condition: () => boolean) {
    while (!condition()) await setTimeout(10);
  }

  function isGone(pid: number) {
    try {
      return !process.kill(pid, 0);
    } catch {
      return true;
    }
  }

  test('with no expiry is run once, and again only for its own 401', async () => {
    const { cache, pids } = plugin(answering());
    const first = await cache.get();
    expect(first).toMatchObject({ ca: Buffer.from('CA'), headers: { Authorization: `Bearer ${pids()[0]}` } });
    expect(first).not.toHaveProperty('agent');
    vi.advanceTimersByTime(86_400_000);
    expect(await cache.get()).toEqual(first);
    for (let count = 0; count < 2; count++) {
      cache.invalidate(first);
      expect((await cache.get()).headers).toEqual({ Authorization: `Bearer ${pids()[1]}` });
    }
    expect(pids()).toHaveLength(2);
  });

  test('is run again as soon as its token expires', async () => {
    const { cache, pids } = plugin(answering({ expirationTimestamp: new Date(Date.now() + 3000) }));
    for (const [step, runs] of [
      [0, 1],
      [2999, 1],
      [1, 2],
    ] as const) {
      vi.advanceTimersByTime(step);
      await cache.get();
      expect(pids()).toHaveLength(runs);
    }
  });

  test('that fails is tried again after a while, not for each request', async () => {
    const { cache, pids } = plugin('exit 1');
    for (const [step, runs] of [
      [0, 1],
      [9000, 1],
      [1000, 2],
    ] as const) {
      vi.advanceTimersByTime(step);
      await expect(cache.get()).rejects.toThrow('failed with exit code 1');
      expect(pids()).toHaveLength(runs);
    }
  });

  test('that hangs gets no second copy, and is killed at the time limit', async () => {
    const { login, cache, pids } = plugin(HANG);
    const first = cache.get();
    await until(() => pids().length > 0);
    vi.advanceTimersByTime(60_000);
    const all = [first, cache.get(), new CredentialCache(login).get()];
    vi.advanceTimersByTime(600_000);
    await Promise.all(all.map((each) => expect(each).rejects.toThrow(/did not finish within \d+s/)));
    await until(() => pids().every(isGone));
    expect(pids()).toHaveLength(1);
  });

  test('holds up no request that is aborted, and ends with the transport', async () => {
    const { login, pids } = plugin(HANG);
    const transport = new Transport(login);
    const aborter = new AbortController();
    const request = transport.json({ path: '/version', signal: aborter.signal });
    await until(() => pids().length > 0);
    aborter.abort(new Error('interrupted'));
    await expect(request).rejects.toThrow('interrupted');
    transport.close();
    await until(() => pids().every(isGone));
  });
});

test('an OIDC auth-provider gives its ID token', async () => {
  const token = [{}, { exp: 2 ** 32 }, {}]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  const user = { 'auth-provider': { name: 'oidc', config: { 'id-token': token } } };
  const { headers } = await findLogin({ kubeconfig: kubeconfig('oidc', user) }).credentials();
  expect(headers).toEqual({ Authorization: `Bearer ${token}` });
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

test('a file that is not UTF-8 is named as such', () => {
  const path = write('wide', Buffer.from('\uFEFFkind: Config', 'utf16le'));
  expect(() => findLogin({ kubeconfig: path })).toThrow(/cannot read the kubeconfig .*utf-8/);
});
