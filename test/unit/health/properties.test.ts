import fc from 'fast-check';
import { expect, test } from 'vitest';
import { conditionOf } from '../../../src/api/bundle.js';
import { statusSchema } from '../../../src/api/schema/status.js';
import type { BundleStatus, HealthSpec } from '../../../src/api/types.js';
import type { MemberState as Member } from '../../../src/engine/judge-target.js';
import type { ObjectState } from '../../../src/health/object-state.js';
import { changeBetween } from '../../../src/report/status.js';
import type { Result } from '../../../src/rules/result.js';
import { statusFor } from '../../support/story.js';

const settings = { seed: 20_240_611, numRuns: 150 };
const small = fc.integer({ min: 0, max: 3 });

const plain: fc.Arbitrary<Result> = fc.record({
  outcome: fc.constantFrom(
    'Pass',
    'Pass',
    'Impaired',
    'Awaiting',
    'NotReady',
    'Working',
    'Stale',
    'Unknown',
    'Failed',
  ),
  message: fc.constant('seen'),
});

const workload: fc.Arbitrary<Result> = fc
  .record({
    desired: small,
    available: small,
    template: fc.constantFrom('a', 'b'),
    stale: fc.boolean(),
    outdated: fc.boolean(),
    mayStop: fc.boolean(),
    rolledOut: fc.boolean(),
  })
  .map(({ desired, available, stale, ...rest }) => ({
    outcome: stale ? 'Stale' : available >= desired && !rest.outdated ? 'Pass' : 'NotReady',
    message: `${available}/${desired}`,
    replicas: { desired, available, updated: rest.outdated ? 0 : desired },
    workload: { ...rest, minAvailable: Math.max(1, desired - 1), podsFailing: false },
  }));

const stateOf = (result: fc.Arbitrary<Result>): fc.Arbitrary<ObjectState> =>
  fc.oneof(
    {
      weight: 8,
      arbitrary: fc.record({
        state: fc.constant('present'),
        uid: fc.constantFrom('a', 'a', 'a', 'b'),
        generation: small,
        expires: fc.boolean(),
        results: fc.tuple(result),
      }),
    },
    fc.constant({ state: 'absent' }),
    fc.constant({ state: 'unreadable', message: 'forbidden' }),
  );

const history = fc.array(
  fc.record({
    elapsed: fc.constantFrom(0, 1, 29, 61, 700),
    states: fc.tuple(stateOf(plain), stateOf(workload)),
  }),
  { minLength: 1, maxLength: 25 },
);
const delay = fc.constantFrom('0s', '30s');
const health = fc.record({
  brokenAfter: delay,
  recoverAfter: delay,
  progressDeadline: fc.constantFrom('0s', '10m'),
});

function advance(
  status: BundleStatus,
  spec: HealthSpec,
  states: ObjectState[],
  now: number,
  reversed = false,
) {
  const members = states.map((current, index): Member => {
    const name = `object-${index}`;
    const entry = status.inventory?.find((each) => each.name === name);
    return { entry: entry ?? { apiVersion: 'v1', kind: 'Thing', name, observed: 'objects' }, current };
  });
  const bundle = {
    apiVersion: 'x/v1',
    kind: 'BundleDeployment',
    metadata: { name: 'b' },
    spec: { health: spec },
    status,
  };
  return statusFor(
    bundle,
    undefined,
    { members: reversed ? members.reverse() : members, lookupFailures: [], probeProblems: [] },
    now,
  );
}

/** Calls back with each status of a random history, and the one before it. */
function forEachStep(
  check: (step: {
    before: BundleStatus;
    after: BundleStatus;
    wakeAt: number;
    spec: HealthSpec;
    states: ObjectState[];
    now: number;
  }) => void,
) {
  fc.assert(
    fc.property(health, history, (spec, steps) => {
      let before: BundleStatus = {};
      let now = 0;
      for (const { elapsed, states } of steps) {
        now += elapsed * 1000;
        const { status: after, wakeAt } = advance(before, spec, states, now);
        check({ before, after, wakeAt, spec, states, now });
        before = after;
      }
    }),
    settings,
  );
}

test('a restart at any point, from only what the schema stores, gives the same status', () => {
  forEachStep(({ before, after, spec, states, now }) => {
    const stored = statusSchema.parse(JSON.parse(JSON.stringify(before)));
    expect(advance(stored, spec, states, now).status).toStrictEqual(JSON.parse(JSON.stringify(after)));
  });
});

test('nothing is written again until something changes or a timer is due', () => {
  forEachStep(({ after, wakeAt, spec, states, now }) => {
    expect(wakeAt).toBeGreaterThan(now);
    for (const later of [now, Math.min(wakeAt - 1, now + 1e9)]) {
      expect(changeBetween(after, advance(after, spec, states, later).status)).toBe('none');
    }
  });
});

test('the order of objects changes nothing', () => {
  forEachStep(({ before, after, spec, states, now }) => {
    const { conditions, health: reported } = advance(before, spec, states, now, true).status;
    expect([conditions, reported]).toEqual([after.conditions, after.health]);
  });
});

test('Broken clears only for an object that is seen to work', () => {
  const works = (current: ObjectState) =>
    current.state === 'present' &&
    current.results.every(
      ({ outcome, replicas, workload: facts }) =>
        outcome === 'Pass' ||
        outcome === 'Impaired' ||
        outcome === 'Awaiting' ||
        (outcome === 'NotReady' && facts && replicas!.available >= facts.minAvailable),
    );
  forEachStep(({ before, after, states }) => {
    const cleared = states.filter(
      (_, i) =>
        before.inventory?.[i]?.memory?.verdict === 'Broken' &&
        after.inventory?.[i]?.memory?.verdict !== 'Broken',
    );
    expect(cleared.filter((current) => !works(current))).toEqual([]);
    expect(
      after.health?.state !== 'Broken' || conditionOf(after, 'Installed')?.reason === 'InstallationBroken',
    ).toBe(true);
  });
});

test('what cannot be read never becomes Broken', () => {
  forEachStep(({ before, after, states }) => {
    const raised = states.filter(
      (_, i) =>
        before.inventory?.[i]?.memory?.verdict !== 'Broken' &&
        after.inventory?.[i]?.memory?.verdict === 'Broken',
    );
    expect(raised.filter(({ state }) => state === 'unreadable')).toEqual([]);
  });
});
