import fc from 'fast-check';
import { beforeEach, describe, expect, it, vi } from 'vitest';
import { TimeoutError } from '../../../src/kube/errors.js';
import { fence } from '../../../src/kube/leader-election.js';
import { LeaseCell } from '../../support/lease.js';
import { never, useFakeClock } from '../../support/manager.js';

const pass = (milliseconds: number) => vi.advanceTimersByTimeAsync(milliseconds);

let cell: LeaseCell;

async function join(identity: string, faults = {}) {
  const candidate = cell.candidate(identity);
  Object.assign(candidate.link, faults);
  const abort = new AbortController();
  const stopped = candidate.elector.run(abort.signal);
  await pass(0);
  return { ...candidate, leads: () => candidate.elector.isLeader(), stop: () => (abort.abort(), stopped) };
}

beforeEach(() => {
  useFakeClock();
  cell = new LeaseCell();
});

describe('a standby', () => {
  it('makes no request while the leader renews', async () => {
    const [a, b] = [await join('a'), await join('b')];
    await pass(3_600_000);
    expect([a.changes, b.changes, b.link.requests]).toEqual([[true], [], 1]);
  });

  it('takes a released lease at once, and counts the transition', async () => {
    const [a, b] = [await join('a'), await join('b')];
    await a.stop();
    await pass(0);
    expect([a.leads(), b.leads()]).toEqual([false, true]);
    expect(cell.lease?.spec).toMatchObject({ holderIdentity: 'b', leaseTransitions: 1 });
  });

  it("waits out a silent leader's whole lease, and no longer", async () => {
    const [a, b] = [await join('a'), await join('b')];
    a.link.down = true;
    await pass(14_999);
    expect(b.leads()).toBe(false);
    await pass(1);
    expect(b.leads()).toBe(true);
  });

  it.each(['1999', '2999'])("goes by the holder's duration, not its renewTime in %s", async (year) => {
    cell.set({ holderIdentity: 'x', leaseDurationSeconds: 40, renewTime: `${year}-01-01T00:00:00.000000Z` });
    const b = await join('b');
    await pass(39_000);
    expect(b.leads()).toBe(false);
    await pass(1000);
    expect(b.leads()).toBe(true);
  });

  it('polls when it cannot watch', async () => {
    const [a, b] = [await join('a'), await join('b', { watchable: false })];
    await a.stop();
    await pass(2000);
    expect(b.leads()).toBe(true);
  });

  it('leaves the lease alone when it stops', async () => {
    await join('a');
    await (await join('b')).stop();
    expect(cell.holder).toBe('a');
  });
});

describe('a leader', () => {
  it('steps down at the renew deadline, and resumes when the server is back', async () => {
    const a = await join('a');
    a.link.down = true;
    await pass(9999);
    expect(a.leads()).toBe(true);
    await pass(1);
    expect(a.changes).toEqual([true, false]);
    await pass(60_000);
    a.link.down = false;
    await pass(2000);
    expect(a.changes).toEqual([true, false, true]);
    expect(cell.lease?.spec?.leaseTransitions).toBe(0);
  });

  it('counts its lease from when the renewal was sent, not from the reply', async () => {
    const a = await join('a');
    a.link.beforeReply = () => new Promise((resolve) => setTimeout(resolve, 4000));
    await pass(2000);
    a.link.down = true;
    await pass(9999);
    expect(a.leads()).toBe(true);
    await pass(1);
    expect(a.leads()).toBe(false);
  });

  it('is fenced on waking from a freeze before any timer fires, and reports the lapse', async () => {
    const a = await join('a');
    expect(fence(a.elector)).not.toThrow();
    const now = performance.now.bind(performance);
    const clock = vi.spyOn(performance, 'now').mockImplementation(() => now() + 20_000);
    expect(fence(a.elector)).toThrow('not the leader');
    await pass(2000);
    clock.mockRestore();
    expect(a.changes).toEqual([true, false, true]);
  });

  it('takes no notice of the wall clock', async () => {
    const [a, b] = [await join('a'), await join('b')];
    vi.setSystemTime(Date.now() + 86_400_000);
    expect(a.leads()).toBe(true);
    await pass(30_000);
    expect([a.changes, b.changes]).toEqual([[true], []]);
  });

  it('keeps leading through a lost reply', async () => {
    const a = await join('a', { watchable: false });
    a.link.beforeReply = async () => {
      a.link.beforeReply = async () => {};
      throw new TimeoutError('no answer');
    };
    await pass(60_000);
    expect(a.changes).toEqual([true]);
  });

  it('steps down as soon as the lease names another', async () => {
    const a = await join('a');
    cell.set({ holderIdentity: 'x', leaseDurationSeconds: 15 });
    await pass(0);
    expect(a.changes).toEqual([true, false]);
  });

  it('restores a deleted lease before the standby may take it', async () => {
    const [a, b] = [await join('a'), await join('b')];
    cell.set(undefined);
    await pass(60_000);
    expect([cell.holder, a.changes, b.changes]).toEqual(['a', [true], []]);
  });

  it('stops leading when its renewal hangs', async () => {
    const a = await join('a');
    a.link.beforeReply = never;
    await pass(10_000);
    expect(a.changes).toEqual([true, false]);
  });
});

it('never has two leaders, and has one again once the faults end', async () => {
  const step = fc.record({
    who: fc.nat(2),
    down: fc.boolean(),
    delay: fc.constantFrom(0, 300, 4000, 12_000),
    quarters: fc.nat(80),
  });
  const property = fc.asyncProperty(fc.array(step, { maxLength: 12 }), async (steps) => {
    vi.clearAllTimers();
    cell = new LeaseCell();
    const all = [await join('a'), await join('b'), await join('c')];
    const leaders = () => all.filter(({ leads }) => leads()).length;
    for (const { who, down, delay, quarters } of steps) {
      const beforeReply = () => new Promise((resolve) => setTimeout(resolve, delay));
      Object.assign(all[who].link, { down, beforeReply });
      for (let quarter = 0; quarter < quarters; quarter++) {
        await pass(250);
        expect(leaders()).toBeLessThan(2);
      }
    }
    for (const { link } of all) Object.assign(link, { down: false, beforeReply: async () => {} });
    await pass(60_000);
    expect(leaders()).toBe(1);
  });
  await fc.assert(property, { seed: 5, numRuns: 40 });
});
