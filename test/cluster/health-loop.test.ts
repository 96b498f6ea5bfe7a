import { describe, expect, onTestFinished, test } from 'vitest';
import { BUNDLE_DEPLOYMENTS } from '../../src/api/names.js';
import type { Query } from '../../src/api/object.js';
import type { BundleStatus } from '../../src/api/types.js';
import { share, watchesController } from '../../src/controllers/caches.js';
import { HealthController } from '../../src/controllers/health/controller.js';
import { RecordError } from '../../src/controllers/status-writer.js';
import { createLogger } from '../../src/manager/log.js';
import { Metrics } from '../../src/manager/metrics/metrics.js';
import { connect } from '../../src/sandbox/identities.js';
import { configMap, observing, verdictIs, widget } from '../support/bundles.js';
import { useProxiedCluster } from '../support/proxied.js';
import { watchOf, type Call } from '../support/proxy-call.js';

// These run the parts inside the test's own process, against the real API server.

const { cluster, admin, proxy, inject } = useProxiedCluster();
const inDefault = { namespace: 'default' };
const probes = [
  { name: 'up', selector: { kind: 'ConfigMap' }, fieldEquals: { path: '.data.state', value: 'up' } },
];
const setState = (name: string, state: string) => admin.apply(configMap(name, { state }, inDefault));
const isWriteOf = (bundle: string) => (call: Call) => call.name === bundle && call.subresource === 'status';

/** The caches and the status writer for one test, and the health loop if it is asked for. */
async function startParts({ judge = false, leading = true } = {}) {
  const lines: any[] = [];
  const transport = connect({ server: proxy.server, caPath: cluster.caPath }, cluster.token);
  const instruments = new Metrics();
  const listeners: ((leading: boolean) => void)[] = [];
  const leadership = {
    isLeader: () => leading,
    onChange: (listener: (leading: boolean) => void) => listeners.push(listener),
  };
  const log = createLogger('debug', { write: (line) => lines.push(JSON.parse(line)) });
  const options = {
    namespace: 'default',
    observeOnly: true,
    discover: false,
    copyLabels: [],
    mirrors: new Map(),
  };
  const shared = share({ ...options, transport, leadership, instruments, log });
  const health = judge ? new HealthController(shared) : undefined;
  const life = new AbortController();
  const running = [watchesController(shared).run(life.signal), health?.run(life.signal)];
  onTestFinished(async () => {
    life.abort();
    await Promise.all(running.map(async (each) => each));
    transport.close();
    await admin.send({ method: 'DELETE', path: `/apis/${BUNDLE_DEPLOYMENTS.apiVersion}/bundledeployments` });
  });
  await expect.poll(() => shared.bundles.connectedSince).toBeLessThan(Infinity);

  const logged = (name: string, msg: string) =>
    lines.filter((line) => line.name === name && line.msg === msg);
  return {
    ...shared,
    lines,
    logged,
    signal: life.signal,
    reasons: (name: string) => logged(name, 'queued').map(({ reason }) => reason),
    decisions: (name: string) => logged(name, 'evaluated').map(({ decision }) => decision),
    lead: () => {
      leading = true;
      for (const listener of listeners) listener(true);
    },
    metrics: async () => {
      const gauges = { bundles: () => health!.judgedBundles(), staleness: () => health!.staleness() };
      let text = '';
      for await (const chunk of instruments.render(
        { ...gauges, queues: () => ({}), watches: () => [] },
        leadership,
      ))
        text += chunk;
      return text;
    },
  };
}

/** A Healthy bundle of one ConfigMap of the same name, which is Broken unless its state is `up`. */
async function healthyBundle(name: string, health: object = {}) {
  await admin.apply(observing(name, [await setState(name, 'up')], { health: { probes, ...health } }));
  await cluster.until(name, verdictIs('Healthy'));
}

describe('the health loop', () => {
  test('logs why a bundle was queued, and what its verdict rests on', async () => {
    const { reasons, decisions, logged } = await startParts({ judge: true });
    await healthyBundle('logged');
    expect(reasons('logged')[0]).toMatch(/the bundle changed|the controller started/);
    expect(decisions('logged')[0]).toBe('held: the verdicts are still loading');

    await setState('logged', 'down');
    await expect
      .poll(() => logged('logged', 'evaluated').find(({ verdict }) => verdict === 'Broken'))
      .toMatchObject({
        decision: 'written',
        was: 'Healthy',
        objects: [
          { outcome: 'NotReady', message: expect.stringContaining('down'), history: { verdict: 'Broken' } },
        ],
      });
    expect(reasons('logged')).toContain('ConfigMap default/logged changed');
  });

  test('writes nothing for a change that alters no result', async () => {
    const { decisions } = await startParts({ judge: true });
    await healthyBundle('steady');
    await expect.poll(() => decisions('steady')).toContain('written');
    const before = decisions('steady').length;
    await admin.apply(configMap('steady', { state: 'up', other: 'value' }, inDefault));
    await expect.poll(() => decisions('steady').slice(before)).toContain('unchanged');
    expect(proxy.calls.filter(isWriteOf('steady'))).toHaveLength(1);
  });

  test('holds back repeated changes of wording, but never a change of verdict', async () => {
    const { decisions } = await startParts({ judge: true });
    await healthyBundle('wordy');
    let changes = 0;
    const reword = async () => (await setState('wordy', `down-${++changes}`), decisions('wordy'));
    await expect.poll(reword, { interval: 200 }).toContain('held: the wording changed less than 10s ago');
    await setState('wordy', 'up');
    await cluster.until('wordy', verdictIs('Healthy'));
  });

  test('reads an object again before the clock alone makes it Broken', async () => {
    const { decisions } = await startParts({ judge: true });
    await healthyBundle('timed', { brokenAfter: '1s' });
    await setState('timed', 'down');
    await cluster.until('timed', verdictIs('Broken'));
    expect(decisions('timed')).toContain(
      'held: no event showed this change, so the API server is asked first',
    );
  });

  test('writes only as the leader', async () => {
    const { reasons, lead, cache } = await startParts({ judge: true, leading: false });
    await admin.apply(observing('standby', [await setState('standby', 'up')]));
    await expect.poll(() => cache.describe()).toContainEqual({ kind: 'ConfigMap', watches: 1, objects: 1 });
    await admin.apply(observing('later', [await setState('later', 'up')]));
    await expect.poll(() => cache.describe()).toContainEqual({ kind: 'ConfigMap', watches: 1, objects: 2 });
    expect(proxy.calls.filter(isWriteOf('standby'))).toEqual([]);
    lead();
    await cluster.until('standby', verdictIs('Healthy'));
    expect(reasons('standby')).toContain('the leader changed');
  });

  test.for([403, 409, 500])(
    'exports the verdict that it cannot write for a %i, timers included',
    async (status) => {
      const { metrics, lines } = await startParts({ judge: true });
      const name = `refused-${status}`;
      await healthyBundle(name, { brokenAfter: '1s' });
      const refusal = inject(isWriteOf(name), { status });
      await setState(name, 'down');
      await expect
        .poll(metrics)
        .toContain(`{name="${name}",type="Healthy",status="False",reason="Unhealthy"} 1`);
      await expect.poll(metrics).toContain('bundle_health_unwritten_statuses 1');
      expect(await metrics()).toMatch(/^bundle_health_status_errors_total [1-9]/m);
      expect(lines.filter(({ level }) => level === 'error')).toMatchObject([{ name, stored: 'Healthy' }]);

      refusal.lift();
      await cluster.until(name, verdictIs('Broken'));
      await expect.poll(metrics).toContain('bundle_health_unwritten_statuses 0');
    },
  );

  test('forgets a verdict that it could not write once the spec has changed', async () => {
    const { metrics } = await startParts({ judge: true });
    await healthyBundle('obsolete');
    const refusal = inject(isWriteOf('obsolete'), { status: 500 });
    await setState('obsolete', 'down');
    await expect.poll(metrics).toContain('reason="Unhealthy"');
    await admin.apply(observing('obsolete', [configMap('obsolete')]));
    refusal.lift();
    const { health } = await cluster.until('obsolete', verdictIs('Healthy'));
    expect(health?.history?.map(({ state }) => state)).toEqual(['Healthy']);
  });

  test('rewrites no status when the API server restarts', async () => {
    const { decisions } = await startParts({ judge: true });
    await healthyBundle('restarted');
    await admin.apply(observing('unserved', [widget('absent.example.com', 'one')]));
    await cluster.until('unserved', verdictIs('Progressing', 'does not exist yet'));
    const before = decisions('restarted').length;
    const calls = proxy.calls.length;
    await admin.restartApiServer();
    await expect.poll(() => decisions('restarted').slice(before)).toContain('unchanged');
    expect(proxy.calls.slice(calls).filter(({ method }) => method !== 'GET')).toEqual([]);
  });
});

describe("the cache's loader", () => {
  const byName = (name: string): Query => ({
    group: '',
    version: 'v1',
    kind: 'ConfigMap',
    ...inDefault,
    name,
  });
  const isListOf = (name: string) => (call: Call) =>
    !call.watch && call.query.get('fieldSelector') === `metadata.name=${name}`;

  async function startReader() {
    const reader = (await startParts()).cache.subscriptions(() => {});
    const from = proxy.calls.length;
    const lists = () =>
      proxy.calls
        .slice(from)
        .filter(
          ({ resource, watch, query }) => resource === 'configmaps' && !watch && query.get('limit') !== '1',
        )
        .map(({ query }) => query.get('fieldSelector'));
    return { read: (query: Query): any => reader.read(query), lists };
  }

  test('lists one object by its name, and then follows it by the watch alone', async () => {
    const { read, lists } = await startReader();
    await setState('single', 'up');
    await expect.poll(() => read(byName('single')).objects).toHaveLength(1);
    await admin.delete(configMap('single', {}, inDefault));
    await expect
      .poll(() => read(byName('single')))
      .toMatchObject({ objects: [], removed: { kind: 'ConfigMap' } });
    expect(lists()).toEqual(['metadata.name=single']);
  });

  test('answers many queries from one list of the kind, with metadata only', async () => {
    const names = Array.from({ length: 20 }, (_, index) => `many-${index}`);
    await Promise.all(names.map((name) => setState(name, 'up')));
    const { read, lists } = await startReader();
    const found = () =>
      names.map((name) => read(byName(name)).objects?.map((each: any) => each.metadata.name));
    await expect.poll(found).toEqual(names.map((name) => [name]));
    expect(lists()).toEqual([null]);
    expect(read(byName('many-0')).objects[0].data).toBeUndefined();
  });

  test('reports a list that keeps failing, loads other queries meanwhile, and recovers', async () => {
    const { read } = await startReader();
    const full = (name: string) => read({ ...byName(name), fullObject: true });
    await Promise.all([setState('failing', 'up'), setState('other', 'up')]);
    const failure = inject(isListOf('failing'), { status: 500 });
    await expect.poll(() => [full('failing').state, full('other').state]).toEqual(['failed', 'ready']);
    expect(full('failing').message).toBe('an injected 500');
    expect(failure.hits.length).toBeGreaterThanOrEqual(4);
    failure.lift();
    await expect.poll(() => full('failing').objects).toMatchObject([{ data: { state: 'up' } }]);
  });

  test('lists nothing while no watch is open', async () => {
    const { read, lists } = await startReader();
    const refusal = inject(watchOf('configmaps'), { status: 403 });
    await expect.poll(() => read(byName('unwatched')).state).toBe('failed');
    expect(lists()).toEqual([]);
    refusal.lift();
    await expect.poll(() => read(byName('unwatched')).state).toBe('ready');
  });
});

describe('the status writer', () => {
  const append = (text: string) => (status: BundleStatus) => ({
    ...status,
    activeBundle: `${status.activeBundle ?? ''}${text}`,
  });

  /** From here on, the writer's cache hears of no change from its watch. */
  async function startWriter(name: string) {
    const stored = await admin.apply(observing(name, [configMap(name)]));
    const { writer, bundles, signal } = await startParts();
    proxy.stall(watchOf('bundledeployments'));
    return {
      ...{ writer, signal, stored },
      cached: () => bundles.get(name)!,
      overtake: () => admin.patch(stored, { status: { activeBundle: 'theirs' } }, '/status'),
      status: async () => (await cluster.bundle(name))?.status,
    };
  }

  test('replaces the whole status, and updates the cache without waiting for the watch', async () => {
    const { writer, cached, status } = await startWriter('replaced');
    expect(await writer.replace(cached(), { observedGeneration: 1, activeBundle: 'first' })).toBe(true);
    expect(await writer.replace(cached(), { observedGeneration: 1, namespace: 'second' })).toBe(true);
    expect(await status()).toEqual({ observedGeneration: 1, namespace: 'second' });
  });

  test('does not overwrite a status that it has not seen, and catches up', async () => {
    const { writer, cached, overtake, status } = await startWriter('overtaken');
    await overtake();
    expect(await writer.replace(cached(), { activeBundle: 'ours' })).toBe(false);
    expect((await status())?.activeBundle).toBe('theirs');
    expect(cached().status?.activeBundle).toBe('theirs');
  });

  test('applies amendments in order, on top of what others wrote', async () => {
    const { writer, cached, overtake, status, signal } = await startWriter('amended');
    await overtake();
    await writer.amend(cached(), append('-a'), signal);
    await Promise.all(['-b', '-c'].map((text) => writer.amend(cached(), append(text), signal)));
    expect((await status())?.activeBundle).toBe('theirs-a-b-c');
    expect(writer.isBusy).toBe(false);
  });

  test('checks with the API server even when an amendment changes nothing', async () => {
    const { writer, cached, overtake, signal } = await startWriter('verified');
    await overtake();
    expect((await writer.amend(cached(), (same) => same, signal)).activeBundle).toBe('theirs');
    expect(proxy.calls.filter(isWriteOf('verified'))).toEqual([]);
  });

  test("never writes to a new bundle that has taken the old one's name", async () => {
    const { writer, cached, stored, status, signal } = await startWriter('renewed');
    const old = cached();
    await admin.delete(stored);
    await admin.apply(observing('renewed', [configMap('renewed')]));
    await expect(writer.amend(old, append('old'), signal)).rejects.toThrow(RecordError);
    expect(await writer.replace(old, { activeBundle: 'old' })).toBe(false);
    expect((await status())?.activeBundle).toBeUndefined();
  });

  test('passes on a refusal', async () => {
    const { writer, cached, signal } = await startWriter('forbidden');
    inject(isWriteOf('forbidden'), { status: 403 });
    await expect(writer.replace(cached(), { activeBundle: 'ours' })).rejects.toThrow('an injected 403');
    await expect(writer.amend(cached(), append('ours'), signal)).rejects.toThrow('cannot write the status');
  });
});
