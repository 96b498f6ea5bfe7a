import { pino } from 'pino';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { FanOut } from '../../../src/controllers/health/fan-out.js';
import { Storm } from '../../../src/controllers/health/storm.js';
import { WorkQueue, type QueueOptions } from '../../../src/controllers/work-queue.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function queueOf(reconcile: QueueOptions['reconcile'], options: Partial<QueueOptions> = {}) {
  return new WorkQueue({
    name: 'test',
    reconcile,
    workers: 2,
    deadlineMs: 60_000,
    retry: { firstMs: 1000, capMs: 4000 },
    instruments: { reconciled() {}, dequeued() {} },
    log: pino({ enabled: false }),
    ...options,
  });
}

const taking = (ms: number) => new Promise<undefined>((resolve) => setTimeout(() => resolve(undefined), ms));

test('repeats are merged, and one key never runs twice at once', async () => {
  const log: string[] = [];
  const queue = queueOf(async (key) => {
    log.push(`start ${key}`);
    await taking(10);
    log.push(`end ${key}`);
    return undefined;
  });
  for (let i = 0; i < 5; i++) queue.add('a');
  await vi.runAllTimersAsync();
  expect(log).toEqual(['start a', 'end a', 'start a', 'end a']);
});

test('failures back off up to the cap, and a success ends the retries', async () => {
  const times: number[] = [];
  const queue = queueOf(async () => {
    if (times.push(Date.now()) < 6) throw new Error('no');
    return undefined;
  });
  queue.add('a');
  await vi.runAllTimersAsync();
  const seconds = times.slice(1).map((time, i) => Math.ceil((time - times[i]! - 1) / 1000));
  expect(seconds.map((each) => (each === 3 ? 4 : each))).toEqual([1, 2, 4, 4, 4]);
  expect(queue.gauges).toEqual({ depth: 0, timers: 0 });
});

test('a burst of events during a failure does not lengthen the back-off', async () => {
  const reconcile = vi.fn<QueueOptions['reconcile']>(() => Promise.reject(new Error('no')));
  const queue = queueOf(reconcile);
  for (let i = 0; i < 7; i++) {
    queue.add('a');
    await vi.advanceTimersByTimeAsync(10);
  }
  expect(reconcile).toHaveBeenCalledTimes(7);
  await vi.advanceTimersByTimeAsync(1000);
  expect(reconcile).toHaveBeenCalledTimes(8);
});

test('a delay too long for a timer does not fire at once', async () => {
  const reconcile = vi.fn<QueueOptions['reconcile']>(async () => 1e12);
  queueOf(reconcile).add('a');
  await vi.advanceTimersByTimeAsync(86_400_000);
  expect(reconcile).toHaveBeenCalledTimes(1);
});

test('a lane that hangs delays no other', async () => {
  const done: string[] = [];
  const queue = queueOf(
    async (key) => {
      await taking(key.startsWith('hung') ? 50_000 : 1);
      return void done.push(key);
    },
    { laneOf: (key) => key.slice(0, 4) },
  );
  for (const key of ['hung-1', 'hung-2', 'hung-3', 'fine']) queue.add(key);
  await vi.advanceTimersByTimeAsync(10);
  expect(done).toEqual(['fine']);
});

test('work in bulk delays no other key, and a key in it moves up when it is added as prompt', async () => {
  const done: string[] = [];
  const queue = queueOf(async (key) => {
    await taking(100);
    return void done.push(key);
  });
  for (let i = 0; i < 20; i++) queue.add(`bulk-${i}`, 'bulk');
  queue.add('alarm');
  queue.add('bulk-19');
  await vi.advanceTimersByTimeAsync(100);
  expect(done.toSorted()).toEqual(['alarm', 'bulk-0', 'bulk-1', 'bulk-19']);
  await vi.runAllTimersAsync();
  expect(done).toHaveLength(21);
  expect(queue.gauges).toEqual({ depth: 0, timers: 0 });
});

test('a deadline is met while its key waits in bulk', async () => {
  const times: number[] = [];
  const queue = queueOf(async (key) => {
    if (key !== 'timed') return taking(100);
    return times.push(Date.now()) === 1 ? 250 : undefined;
  });
  queue.add('timed', 'bulk');
  await vi.advanceTimersByTimeAsync(1);
  for (let i = 0; i < 80; i++) queue.add(`bulk-${i}`, 'bulk');
  queue.add('timed', 'bulk');
  await vi.runAllTimersAsync();
  expect(times.map((time) => time - times[0]!)).toEqual([0, 250]);
});

test('reconciles that hang in bulk soon let the others pass, and are waited for at shutdown', async () => {
  const done: string[] = [];
  const reconcile = async (key: string) => {
    await taking(key.startsWith('hung') ? 15_000 : 1);
    return void done.push(key);
  };
  const queue = queueOf(reconcile, { drains: true });
  for (const key of ['hung-1', 'hung-2', 'fine']) queue.add(key, 'bulk');
  await vi.advanceTimersByTimeAsync(1100);
  expect(done).toEqual(['fine']);
  void queue.run(AbortSignal.abort()).then(() => done.push('stopped'));
  await vi.runAllTimersAsync();
  expect(done).toEqual(['fine', 'hung-1', 'hung-2', 'stopped']);
});

test('the bundles that one change wakes are worked on in bulk if they are more than four', async () => {
  const queued: string[] = [];
  const fanOut = new FanOut((name, pace) => queued.push(`${name} ${pace}`));
  for (const name of 'abcd') fanOut.add(name, 'x changed');
  fanOut.add('other', 'y changed');
  fanOut.add('e', 'x changed');
  await Promise.resolve();
  fanOut.add('later', 'x changed');
  await Promise.resolve();
  expect(queued.join()).toBe('a bulk,b bulk,c bulk,d bulk,e bulk,other prompt,later prompt');
});

test.each([
  { verdicts: 19, gapMs: 10, held: false },
  { verdicts: 20, gapMs: 10, held: true },
  { verdicts: 50, gapMs: 400, held: false },
])('after $verdicts verdicts, $gapMs ms apart, a cause is held: $held', async ({ verdicts, gapMs, held }) => {
  const resumed: string[] = [];
  const storm = new Storm((name) => resumed.push(name));
  for (let i = 0; i < verdicts; i++) {
    await vi.advanceTimersByTimeAsync(gapMs);
    storm.verdictChanged();
  }
  expect([storm.holds('shop'), resumed]).toEqual([held, []]);
  await vi.advanceTimersByTimeAsync(300);
  expect([storm.holds('shop'), resumed]).toEqual([false, held ? ['shop'] : []]);
});

test('a long run of reconciles without I/O lets timers fire', async () => {
  vi.useRealTimers();
  let done = 0;
  const queue = queueOf(async () => {
    done++;
    return undefined;
  });
  const doneByNextTurn = new Promise((resolve) => setImmediate(() => resolve(done)));
  for (let i = 0; i < 100; i++) queue.add(`key-${i}`);
  expect(await doneByNextTurn).toBeLessThan(100);
  await queue.run(AbortSignal.abort());
});

test('a restart calls off the running reconcile and runs it again', async () => {
  const signals: AbortSignal[] = [];
  const queue = queueOf((_key, signal) => (signals.push(signal), taking(10)));
  queue.add('a');
  queue.restart('a');
  await vi.runAllTimersAsync();
  expect(signals.map(({ aborted }) => aborted)).toEqual([true, false]);
});

test('a key that yields runs again after those that wait', async () => {
  const done: string[] = [];
  const queue = queueOf(
    async (key) => {
      await taking(10);
      if (!key.startsWith('minor') || !queue.yields(key)) done.push(key);
      if (key === 'a') queue.add('b');
      return undefined;
    },
    { workers: 1 },
  );
  for (const key of ['minor-1', 'minor-2', 'a']) queue.add(key);
  await vi.runAllTimersAsync();
  expect(done).toEqual(['a', 'b', 'minor-1', 'minor-2']);
  expect(queue.gauges).toEqual({ depth: 0, timers: 0 });
});

test('keys that have yielded do not yield to each other', async () => {
  let passes = 0;
  const queue = queueOf(
    async (key) => {
      await Promise.resolve();
      passes++;
      if (key === 'major' || !queue.yields(key)) await taking(10);
      return undefined;
    },
    { workers: 4 },
  );
  for (let i = 0; i < 40; i++) queue.add(`minor-${i}`);
  queue.add('major');
  await vi.runAllTimersAsync();
  expect(passes).toBeLessThanOrEqual(2 * 40 + 1);
});
