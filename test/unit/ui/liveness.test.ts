import { expect, test } from 'vitest';
import type { Verdict } from '../../../src/api/verdict.js';
import { Audit } from '../../../src/ui/cluster/audit.js';
import { Renewals } from '../../../src/ui/cluster/pulse.js';
import { CRASH, stack, stored } from './made-up.js';

const lease = (renewed: number, holderIdentity = 'a') => ({
  holderIdentity,
  leaseDurationSeconds: 15,
  renewTime: new Date(renewed).toISOString(),
});

test("a Lease is followed by its renewals, whatever its holder's clock says", () => {
  const renewals = new Renewals();
  const hour = 3_600_000;
  expect(renewals.stateOf(lease(0), hour)).toBe('overdue');
  expect(renewals.stateOf(lease(2000), hour + 2000)).toBe('held');
  expect(renewals.stateOf(lease(2000), hour + 9000)).toBe('held');
  expect(renewals.stateOf(lease(2000), hour + 10_000)).toBe('overdue');
  expect(renewals.stateOf(lease(4000, ''), hour + 11_000)).toBe('released');
  expect(renewals.stateOf(undefined, hour + 12_000)).toBe('unseen');
});

test.for<[Verdict, Verdict, { partial?: boolean; writtenAt?: number }, boolean]>([
  ['Healthy', 'Healthy', {}, false],
  ['Healthy', 'Broken', {}, true],
  ['Broken', 'Healthy', {}, true],
  ['Healthy', 'Broken', { writtenAt: 3000 }, false],
  ['Healthy', 'Broken', { partial: true }, true],
  ['Healthy', 'Unknown', { partial: true }, false],
  ['Broken', 'Healthy', { partial: true }, false],
])('stored %s and live %s, with %j: the controller has stopped: %s', ([said, seen, more, stopped]) => {
  const { partial = false, writtenAt = -Infinity } = more;
  const bundle = (verdict: Verdict) => ({
    ...stored('shop', stack('shop', 'web'), { ...CRASH, verdict }),
    request: undefined,
  });
  const audit = new Audit();
  const at = (now: number) =>
    audit.neglected([bundle(said)], () => ({ bundle: bundle(seen), partial }), writtenAt, now);
  expect([at(0), at(4000)]).toEqual([undefined, stopped ? 'shop' : undefined]);
});
