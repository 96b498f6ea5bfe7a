import { pino } from 'pino';
import { describe, expect, test } from 'vitest';
import { DISCOVERED_FROM_ANNOTATION, DISCOVERED_LABEL } from '../../../src/api/names.js';
import { refOf, type KubeObject, type Query } from '../../../src/api/object.js';
import { timestampInSeconds } from '../../../src/health/time.js';
import type { BundleStatus } from '../../../src/api/types.js';
import { DEFERRED, Pacer } from '../../../src/controllers/health/pacer.js';
import { LOADING } from '../../../src/kube/reader.js';
import { staticReader } from '../../../src/kube/static-reader.js';
import { Metrics } from '../../../src/manager/metrics/metrics.js';
import type { Bundle } from '../../../src/monitor/bundle.js';
import { Tracker } from '../../../src/monitor/tracker.js';
import { bundleDeployment, namespace } from '../../support/bundles.js';
import { VirtualClock } from '../../support/clock.js';
import { deploymentIn } from '../../support/deployment.js';

const DISCOVERED = {
  name: 'shop.app',
  labels: { [DISCOVERED_LABEL]: 'helm' },
  annotations: { [DISCOVERED_FROM_ANNOTATION]: 'helm/shop/app' },
};

/** A tracker for one Healthy Deployment, whose answers the test sets. `loading` holds the kinds that have none yet. */
async function track({ health = {}, metadata = {} } = {}) {
  const clock = new VirtualClock();
  const world = {
    objects: [] as KubeObject[],
    loading: new Set<string>(),
    refreshed: [] as string[],
    stored: undefined as unknown as Bundle,
  };
  const setAvailable = (available: number) =>
    (world.objects = [namespace('shop'), deploymentIn({ available })]);
  const read = (query: Query) =>
    world.loading.has(query.kind)
      ? LOADING
      : {
          state: 'ready' as const,
          objects: (staticReader(world.objects).read(query) as any).objects.map(same),
        };
  // The cache keeps an unchanged object's identity, and that is how a fresh event is told.
  const same = (copy: KubeObject) => world.objects.find(({ kind }) => kind === copy.kind);
  const refresh = (query: Query | 'all') => void world.refreshed.push(query === 'all' ? query : query.kind);
  const tracker = Tracker.watching(
    { read, refresh, definitionQuery: () => undefined, sweep() {}, close() {} },
    { clock },
  );
  const objects = [refOf(deploymentIn({ available: 1 }))];
  world.stored = { ...bundleDeployment('shop', { observe: { objects }, health }), request: undefined };
  Object.assign(world.stored.metadata, metadata);
  const step = async () => {
    const { bundle, held, dueAt } = await tracker.step(world.stored, []);
    const [state, causesPending] = [bundle.status?.health?.state, tracker.causesPending];
    return { state, causesPending, held, dueIn: dueAt - clock.monotonic(), status: bundle.status };
  };
  setAvailable(1);
  await step();
  expect(await step()).toMatchObject({ state: 'Healthy', held: undefined });
  return { clock, world, tracker, setAvailable, step };
}

describe('a tracker', () => {
  test('at rest keeps its status as it is, and asks for no timer', async () => {
    const { step } = await track();
    const [first, second] = [await step(), await step()];
    expect(second.status).toBe(first.status);
    expect(second.dueIn).toBe(Infinity);
  });

  test('raises an alarm before its cause has loaded, and says that the cause is pending', async () => {
    const { step, world, setAvailable } = await track();
    world.loading.add('Pod');
    setAvailable(0);
    expect(await step()).toMatchObject({ state: 'Broken', causesPending: true, held: undefined });
    world.loading.clear();
    expect(await step()).toMatchObject({ state: 'Broken', causesPending: false });
  });

  test('holds a recovery until the pods have loaded', async () => {
    const { step, world, setAvailable } = await track();
    setAvailable(0);
    await step();
    world.loading.add('Pod');
    setAvailable(1);
    expect(await step()).toMatchObject({ state: 'Broken', held: 'the verdicts are still loading' });
    world.loading.clear();
    expect((await step()).held).toContain('asked first');
    expect((await step()).state).toBe('Healthy');
  });

  test('times brokenAfter with nothing stored, and reads again before the clock alone raises the alarm', async () => {
    const { step, world, clock, setAvailable } = await track({ health: { brokenAfter: '5m' } });
    setAvailable(0);
    expect(await step()).toMatchObject({ state: 'Healthy' });
    await clock.advance(299_000);
    expect(await step()).toMatchObject({ state: 'Healthy', dueIn: 1000 });
    await clock.advance(1000);
    expect(await step()).toMatchObject({ state: 'Healthy', held: expect.stringContaining('asked first') });
    expect([(await step()).state, world.refreshed]).toEqual(['Broken', ['Deployment']]);
  });

  test.for([
    [6000, 6000],
    [10_000, 0],
  ])('judges a live read that takes %i ms as of %i ms ago', async ([takes, ago]) => {
    const { step, world, clock, setAvailable } = await track({ health: { brokenAfter: '5m' } });
    setAvailable(0);
    await step();
    await clock.advance(300_000);
    await step();
    world.loading.add('Deployment');
    await clock.advance(takes);
    expect((await step()).dueIn).toBeGreaterThan(0);
    world.loading.clear();
    const { status } = await step();
    expect(status?.health?.history?.at(-1)).toMatchObject({
      state: 'Broken',
      time: timestampInSeconds(clock.now() - ago),
    });
  });

  test('turns Unknown when its objects have been loading for 70 s', async () => {
    const { step, world, clock } = await track();
    world.loading.add('Deployment');
    expect(await step()).toMatchObject({ state: 'Healthy', dueIn: 70_000 });
    await clock.advance(70_000);
    expect((await step()).state).toBe('Unknown');
  });

  test('gives up its own history for a status that somebody else has stored', async () => {
    const { step, world } = await track();
    world.objects = [];
    world.stored = { ...world.stored, status: { observedGeneration: 1, inventory: [] } };
    expect((await step()).state).toBe('Progressing');
  });

  test('takes a discovered application that vanishes for uninstalled, but only for a minute', async () => {
    const { step, world, clock } = await track({ metadata: DISCOVERED });
    world.objects = [namespace('shop')];
    await step();
    expect(await step()).toMatchObject({
      state: 'Healthy',
      held: 'it may be being uninstalled',
      dueIn: 60_000,
    });
    await clock.advance(60_000);
    expect((await step()).state).toBe('Broken');
  });
});

describe('the pacing of writes', () => {
  async function pace() {
    const tracked = await track();
    const { clock, world, tracker } = tracked;
    const writer = {
      accepts: true,
      async replace(bundle: Bundle, status: BundleStatus) {
        if (writer.accepts) world.stored = { ...bundle, status };
        return writer.accepts;
      },
    };
    const pacer = new Pacer(tracker, {
      clock,
      writer: writer as any,
      instruments: new Metrics(),
      log: pino({ enabled: false }),
    });
    const reconcile = async () => pacer.afterStep(world.stored, await tracker.step(world.stored, []));
    expect([await reconcile(), await reconcile()]).toEqual([['written'], ['unchanged']]);
    return { ...tracked, writer, pacer, reconcile };
  }

  test("writes a verdict at once, and new wording after other bundles' verdicts and every 10 s at most", async () => {
    const { world, pacer, clock, setAvailable, reconcile } = await pace();
    const reword = (status: string) => ((setAvailable(0)[1]!.status as any).conditions[0].status = status);
    world.loading.add('Pod');
    setAvailable(0);
    expect(await reconcile()).toEqual(['written']);
    world.loading.clear();
    expect(await reconcile()).toEqual(['unchanged']);
    reword('Unknown');
    expect(await reconcile()).toEqual([DEFERRED]);
    expect(await pacer.publish(world.stored, { defer: false })).toEqual(['written']);
    await clock.advance(4000);
    reword('False');
    expect(await reconcile()).toEqual([expect.stringContaining('wording changed'), 6000]);
    setAvailable(1);
    expect(await reconcile()).toEqual(['written']);
  });

  test('does not write a verdict about an earlier spec while the new one is being read', async () => {
    const { world, writer, setAvailable, reconcile } = await pace();
    writer.accepts = false;
    setAvailable(0);
    await reconcile();
    writer.accepts = true;
    world.stored = { ...world.stored, metadata: { ...world.stored.metadata, generation: 2 } };
    world.loading.add('Deployment');
    expect([await reconcile(), world.stored.status?.health?.state]).toEqual([
      ['held: the verdicts are still loading'],
      'Healthy',
    ]);
  });

  test('keeps trying to write an alarm while later steps are held, and calls it overdue after 5 s', async () => {
    const { world, writer, pacer, clock, setAvailable, reconcile } = await pace();
    writer.accepts = false;
    world.loading.add('Pod');
    setAvailable(0);
    await reconcile();
    await clock.advance(5000);
    expect([await reconcile(), pacer.failing?.overdue]).toEqual([
      ['not written: the bundle has changed', 1000],
      true,
    ]);
    writer.accepts = true;
    await reconcile();
    expect([world.stored.status?.health?.state, pacer.failing]).toEqual(['Broken', undefined]);
  });
});
