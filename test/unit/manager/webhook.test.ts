import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect } from 'node:tls';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { listen } from '../../../src/manager/http.js';
import { Metrics } from '../../../src/manager/metrics/metrics.js';
import { admissionEndpoint, problemsIn } from '../../../src/manager/webhook/admission.js';
import { mountedCertificate } from '../../../src/manager/webhook/certificate-source.js';
import { flawOf, issue, type KeyPair } from '../../../src/manager/webhook/certificate.js';
import { Webhook } from '../../../src/manager/webhook/webhook.js';
import { serve, silent, startManager, useFakeClock } from '../../support/manager.js';

const good = { name: 'good', cel: { rule: 'true' } };
const bad = { name: 'bad', cel: { rule: 'self.status.' } };
const bundle = (probes: object[], provisionerClassName?: string) => ({
  kind: 'BundleDeployment',
  spec: { provisionerClassName, health: { probes } },
});

describe('admission', () => {
  it.each([
    ['a bundle', bundle([good, bad]), null, 'spec.health.probes[1] (bad): cel.rule'],
    ['a ProbeSet', { kind: 'ProbeSet', spec: { probes: [bad] } }, null, 'spec.probes[0] (bad): cel.rule'],
    ['an edit', bundle([bad]), bundle([{ ...good, name: 'bad' }]), 'spec.health.probes[0] (bad): cel.rule'],
  ])('points at the bad probe in %s', (_, object, old, start) => {
    expect(problemsIn(object, old)).toEqual([expect.stringContaining(start)]);
  });

  it.each([
    ['good probes', bundle([good]), null],
    ['no probes', { kind: 'BundleDeployment', spec: {} }, null],
    ["another provisioner's bundle", bundle([bad], 'core-rukpak-io-helm'), null],
    ['a bad probe that was already stored', bundle([good, bad]), bundle([bad])],
    ['a deletion', null, bundle([bad])],
  ])('allows %s', (_, object, old) => {
    expect(problemsIn(object, old)).toEqual([]);
  });

  it.each([
    ['is not JSON', '{"password": hunter2}'],
    ['is not an AdmissionReview: it has no request.uid', '[]'],
    ['is over 7 MiB', ' '.repeat(8 * 1024 * 1024)],
  ])('refuses a body that %s', async (reason, body) => {
    const response = await fetch(`${await serve(admissionEndpoint(silent))}/validate`, {
      method: 'POST',
      body,
    });
    expect([response.status, await response.text()]).toEqual([400, `the body ${reason}\n`]);
  });
});

describe('a certificate', () => {
  const hosts = ['hook.system.svc', '127.0.0.1', '::1'];
  const day = (days: number) => new Date(Date.UTC(2030, 0, 1 + days));

  it('is replaced when a third of its life is left, or it no longer fits', async () => {
    const [pair, other] = [await issue(hosts, day(0)), await issue(hosts, day(0))];
    expect(flawOf(pair, hosts, day(240))).toBeUndefined();
    expect(flawOf(pair, hosts, day(245))).toBe('it is near its end');
    expect(flawOf(pair, ['other.svc'], day(0))).toBe('it does not cover other.svc');
    expect(flawOf({ ...pair, key: other.key }, hosts, day(0))).toBe('its key does not match');
    expect(flawOf({ cert: '', key: '' }, hosts, day(0))).toBe('it is missing or unreadable');
  });

  it('is awaited, reloaded from its directory, and kept while its replacement is half written', async () => {
    const [first, second] = [await issue(hosts, new Date()), await issue(hosts, new Date())];
    const directory = await mkdtemp(join(tmpdir(), 'certificate-'));
    onTestFinished(() => rm(directory, { recursive: true }));
    useFakeClock();
    const webhook = new Webhook(mountedCertificate(directory), new Metrics(), silent);
    const address = await listen(webhook.server, { host: '127.0.0.1', port: 0 }, '--test');
    onTestFinished(() => void webhook.server.close());
    const { get } = await startManager({ webhook });
    const handshake = async ({ cert }: KeyPair) => {
      const socket = connect({ host: '127.0.0.1', port: Number(address.split(':')[1]), ca: cert });
      await once(socket, 'secureConnect').finally(() => socket.destroy());
      return socket.authorized;
    };
    const eventually = (check: () => Promise<void>) =>
      vi.waitFor(() => vi.advanceTimersByTimeAsync(5000).then(check), 30_000);

    await eventually(async () => expect(await get('/readyz/webhook')).toMatch(/^500 .*tls\.crt/));
    expect(await get('/livez')).toBe('200 ok');
    await writeFile(join(directory, 'tls.crt'), first.cert);
    await writeFile(join(directory, 'tls.key'), first.key);
    await eventually(async () => expect(await get('/readyz')).toBe('200 ok'));

    await writeFile(join(directory, 'tls.crt'), second.cert);
    await expect(mountedCertificate(directory).refresh(webhook, AbortSignal.abort())).rejects.toThrow(
      'not the key',
    );
    expect(await handshake(first)).toBe(true);
    await writeFile(join(directory, 'tls.key'), second.key);
    await eventually(async () => expect(await handshake(second)).toBe(true));
  });
});
