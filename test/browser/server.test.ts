import { request } from 'node:http';
import { afterAll, expect, test } from 'vitest';
import { serve } from '../../src/ui/server.js';
import { sourceOf, stack, stored } from '../unit/ui/made-up.js';

const server = await serve(sourceOf([stored('private-name', stack('shop', 'web'))]));
afterAll(() => server.close());
const { port, searchParams } = new URL(server.url);
const token = searchParams.get('token');
const authorization = `Bearer ${token}`;

/** The status, the headers and the first part of the body. */
function ask(path: string, headers: Record<string, string>, method = 'GET') {
  return new Promise<any>((resolve, reject) => {
    const asked = request({ host: '127.0.0.1', port, path, headers, method, agent: false }, (response) =>
      response.once('data', (body) => {
        resolve({ status: response.statusCode, headers: response.headers, body: String(body) });
        asked.destroy();
      }),
    );
    asked.on('error', reject).end();
  });
}

test.for<[string, Record<string, string>, number]>([
  ['the token', { authorization }, 200],
  [
    'the token, as localhost',
    { authorization, host: `localhost:${port}`, origin: `http://localhost:${port}` },
    200,
  ],
  ['no token', {}, 401],
  ['a wrong token', { authorization: `Bearer ${'x'.repeat(32)}` }, 401],
  ['the token as a cookie', { cookie: `token=${token}` }, 401],
  ['a foreign Host', { authorization, host: `other.example:${port}` }, 403],
  ['a foreign Origin', { authorization, origin: 'http://other.example' }, 403],
  ['the Origin of another port', { authorization, origin: 'http://127.0.0.1:1' }, 403],
  ['an opaque Origin', { authorization, origin: 'null' }, 403],
])('updates, with %s', async ([, headers, status]) => {
  const response = await ask('/updates', headers);
  expect([response.status, response.body.includes('private-name')]).toEqual([status, status === 200]);
});

test('serves its own files under a strict policy, and nothing else', async () => {
  const { headers, body } = await ask('/', {});
  expect(headers['content-security-policy']).toMatch(/^default-src 'none'; script-src 'self';/);
  expect(body).not.toContain(token);
  expect((await ask('/../server.js', { authorization })).status).toBe(404);
  expect((await ask('/updates', { authorization }, 'POST')).status).toBe(405);
});

test('names the flag when the port is taken', async () => {
  await expect(serve(sourceOf([]), Number(port))).rejects.toThrow(/EADDRINUSE.*--port/);
});
