import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, inject, it, onTestFinished } from 'vitest';
import { healthEndpoints } from '../../src/manager/health-endpoints.js';
import { endpointAt, startApiServer, startEtcd } from '../../src/sandbox/control-plane.js';
import { createIdentities } from '../../src/sandbox/identities.js';
import { scratchDirectory } from '../../src/sandbox/process.js';
import { freePort } from '../../src/sandbox/startup.js';
import { serve, silent } from '../support/manager.js';

const PATHS = [
  '/livez',
  '/livez?verbose',
  '/livez?verbose=false',
  '/livez/ping',
  '/livez/ping?verbose',
  '/livez/nothing',
  '/livez/',
  '/livez?verbose&exclude=ping&exclude=log',
  '/livez?verbose&exclude=ping,log',
  '/livez?verbose&exclude=%20ping',
  '/livez?verbose&exclude=',
  '/livez?verbose&exclude=z&exclude=a%22b&exclude=z',
  '/healthz',
  '/healthz?verbose',
  '/healthz/ping',
  '/readyz',
  '/readyz?verbose',
  '/readyz?exclude=nothing',
  '/readyz?exclude=shutdown',
  '/readyz?exclude=shutdown&verbose',
  '/readyz/shutdown',
  '/readyz/shutdown?exclude=shutdown',
];

async function ask(url: string, options: https.RequestOptions = {}) {
  const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
    (url.startsWith('https') ? https : http).get(url, options, resolve).on('error', reject);
  });
  const type = response.headers['content-type'];
  return { code: response.statusCode, type, body: await text(response) };
}

it('answers as kube-apiserver does, given the same checks, both passing and failing', async () => {
  const scratch = await scratchDirectory(join(tmpdir(), 'bundle-health-'));
  onTestFinished(() => scratch.remove());
  const identities = await createIdentities(scratch.path);
  const site = { directory: scratch.path, programs: inject('programs'), identities };
  const etcd = await startEtcd(site);
  onTestFinished(() => etcd.child.stop('SIGKILL').then(() => {}));
  const endpoint = endpointAt(site, await freePort());
  // After SIGTERM it goes on serving for this long, with its check `shutdown` failing.
  const flags = [`--etcd-servers=${etcd.url}`, '--shutdown-delay-duration=10m'];
  const apiServer = await startApiServer(site, endpoint, flags);
  onTestFinished(() => apiServer.stop('SIGKILL').then(() => {}));

  const headers = { Authorization: `Bearer ${identities.tokens.admin}` };
  const theirs = (path: string) =>
    ask(endpoint.server + path, { ca: readFileSync(endpoint.caPath), headers });
  let shutdown: string | undefined;
  const checksOf = async (path: string) => {
    const names = [...(await theirs(`${path}?verbose`)).body.matchAll(/^\[\+\](\S+) ok$/gm)];
    return new Map(names.map(([, name]) => [name, () => (name === 'shutdown' ? shutdown : undefined)]));
  };
  const checks = { liveness: await checksOf('/livez'), readiness: await checksOf('/readyz') };
  const origin = await serve(healthEndpoints(checks, silent));
  const expectSameAnswers = async () => {
    for (const path of PATHS) expect.soft(await ask(origin + path), path).toEqual(await theirs(path));
  };

  await expectSameAnswers();
  process.kill(apiServer.pid, 'SIGTERM');
  shutdown = 'process is shutting down';
  await expect.poll(() => theirs('/readyz')).toMatchObject({ code: 500 });
  await expectSameAnswers();
});
