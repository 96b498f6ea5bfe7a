import { describe, expect, it, vi } from 'vitest';
import { RETRIED_ERROR_GRACE_MS as GRACE } from '../../../../src/rules/result.js';
import { condition, conditions, judge, minutesAgo, NOW, widget } from './fixtures.js';

const MINUTE = 60_000;

describe("an object's own time limit", () => {
  it.each([
    [{ timeouts: { pipeline: '2h0m0s' } }, 120 * MINUTE],
    [{ activeDeadlineSeconds: 3600 }, 60 * MINUTE],
    [{ runPolicy: { activeDeadlineSeconds: 3600 } }, 60 * MINUTE],
    [{ progressDeadlineSeconds: 2700 }, 45 * MINUTE],
    [{ timeout: '5m', upgrade: { timeout: '30m' } }, 30 * MINUTE],
    [{ timeout: 30000 }, undefined],
    [{ timeout: 'soon' }, undefined],
    [{ idleTimeout: '1h', session: { timeout: '8h' } }, undefined],
  ])('of %j is %s ms', (spec, limit) => {
    expect(judge(widget({ phase: 'Creating' }, { spec })).timeLimit).toBe(limit);
  });

  it.each([
    [{ phase: 'RequiresApproval' }],
    [{ phase: 'WaitingPromotion' }],
    [{ phase: 'Pending', message: 'waiting for manual approval' }],
    [conditions('Ready=Unknown/AwaitingApproval')],
    [conditions('ApprovalPending=True')],
  ])('is endless while it waits for a person: %j', (status) => {
    expect(judge(widget(status, { spec: { timeout: '5m' } }))).toMatchObject({
      outcome: 'Working',
      timeLimit: Infinity,
    });
  });
});

it('says that a run is under way, so that having passed before does not make it an outage', () => {
  const run = widget(conditions('Ready=True', 'Progressing=True/Started'), { kind: 'Backup' });
  expect(judge(run)).toMatchObject({ outcome: 'Awaiting', underWay: true });
});

describe('errors that usually pass', () => {
  it.each([
    [conditions('Synced=False/ReconcileError: Throttling: Rate exceeded'), 'Failed', GRACE],
    [conditions('Synced=False/ReconcileError: cannot resolve references'), 'Failed', GRACE],
    [conditions(`Ready=False/Error: ${'cannot fetch: '.repeat(40)}i/o timeout`), 'Failed', GRACE],
    [{ phase: 'Error', ...conditions('Ready=False/Error: the object has been modified') }, 'Failed', GRACE],
    [conditions('Ready=Unknown/ReconcileError'), 'Failed', GRACE],
    [conditions('Ready=False/TLSSecretNotFound'), 'NotReady', GRACE],
    [conditions('Ready=False/Error: connection refused'), 'NotReady', GRACE],
    [conditions('Ready=False/Error: connection refused', 'Reconciling=True/Retry'), 'Failed', GRACE],
    [conditions('Ready=False/Error: access denied, try again'), 'Failed', undefined],
    [conditions('Ready=False/InvalidSpec', 'Synced=False/Error: i/o timeout'), 'Failed', undefined],
    [conditions('Stalled=True/SecretNotFound'), 'Failed', undefined],
    [{ phase: 'Failed' }, 'Failed', undefined],
  ])('%j gives %s with a grace of %s', (status, outcome, grace) => {
    const result = judge(widget(status));
    expect([result.outcome, result.grace]).toEqual([outcome, grace]);
  });

  it('dates the error by its own condition', () => {
    const list = [
      condition('Synced=False/Error: i/o timeout', { lastTransitionTime: minutesAgo(30) }),
      condition('Ready=True', { lastTransitionTime: minutesAgo(1) }),
    ];
    expect(judge(widget({ conditions: list })).changedAt).toBe(NOW - 30 * MINUTE);
  });

  it('gives no grace to a run that has failed', () => {
    const run = widget({ phase: 'Failed', message: 'i/o timeout' }, { kind: 'Backup' });
    expect(judge(run)).not.toHaveProperty('grace');
  });
});

describe('green against the clock', () => {
  const hourly = { refreshInterval: '1h' };

  it.each([
    ['Certificate', {}, { notAfter: minutesAgo(1) }, 'Failed'],
    ['Certificate', {}, { notAfter: minutesAgo(-1) }, 'Pass'],
    ['Certificate', {}, { renewalTime: minutesAgo(60) }, 'Impaired'],
    ['Backup', {}, { expiration: minutesAgo(60) }, 'Pass'],
    ['Widget', {}, { nextScheduleTime: minutesAgo(60) }, 'Impaired'],
    ['Widget', {}, { nextScheduleTime: minutesAgo(1) }, 'Pass'],
    ['Widget', { paused: true }, { nextScheduleTime: minutesAgo(60) }, 'Pass'],
    ['Widget', { schedule: '0 * * * *' }, { lastScheduleTime: minutesAgo(180) }, 'Impaired'],
    ['Widget', { schedule: '0 * * * *' }, { lastScheduleTime: minutesAgo(180), active: [{}] }, 'Pass'],
    ['Widget', { schedule: '0 2 * * *' }, { lastScheduleTime: minutesAgo(600) }, 'Pass'],
    ['Widget', hourly, { refreshTime: minutesAgo(180) }, 'Impaired'],
    ['Widget', hourly, { refreshTime: minutesAgo(90) }, 'Pass'],
    ['Widget', { resyncPeriod: '5m' }, { lastResync: minutesAgo(180) }, 'Impaired'],
    ['Widget', { ...hourly, refreshPolicy: 'OnChange' }, { refreshTime: minutesAgo(180) }, 'Pass'],
    ['Widget', { refreshInterval: '0s' }, { refreshTime: minutesAgo(180) }, 'Pass'],
  ])('a ready %s with %j and %j gives %s', (kind, spec, times, outcome) => {
    expect(judge(widget({ ...conditions('Ready=True'), ...times }, { kind, spec })).outcome).toBe(outcome);
  });

  it('sets one timer, and does not poll', () => {
    const context = { now: vi.fn<() => number>(), hasPassed: vi.fn<(time: number) => boolean>(() => false) };
    judge(widget({ notAfter: minutesAgo(-5) }, { kind: 'Certificate' }), context);
    expect(context.hasPassed.mock.calls).toEqual([[NOW + 5 * MINUTE]]);
    expect(context.now).not.toHaveBeenCalled();
  });
});

describe('a stale generation', () => {
  const behind = (observedGeneration?: number) =>
    judge(
      widget({
        observedGeneration: 1,
        conditions: [condition('Ready=False/BuildFailed', { observedGeneration })],
      }),
    );

  it('does not hide a condition that is current', () => {
    expect(behind(2)).toMatchObject({ outcome: 'Failed', message: 'Ready=False (BuildFailed)' });
  });

  it.each([1, undefined])('quotes the last failure of a condition at generation %s', (generation) => {
    expect(behind(generation)).toMatchObject({
      outcome: 'Stale',
      message: 'the status describes generation 1, not 2; it last reported Ready=False (BuildFailed)',
    });
  });
});
