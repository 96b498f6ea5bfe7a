import fc from 'fast-check';
import { expect, it } from 'vitest';
import { judge, widget } from './fixtures.js';

const options = { seed: 3, numRuns: 500 };

const condition = fc.record(
  {
    type: fc.constantFrom(
      'Ready',
      'ready',
      'Synced',
      'Available',
      'Stalled',
      'Reconciling',
      'Creating',
      'Paused',
      'Odd',
    ),
    status: fc.constantFrom('True', 'False', 'Unknown', true, null),
    reason: fc.constantFrom('Failed', 'Updating', 'Pending', 'Done', 'Disabled'),
    message: fc.constantFrom('', 'unable to start', 'waiting'),
    severity: fc.constantFrom('Info', 'Error'),
    observedGeneration: fc.constantFrom(1, 2),
    lastTransitionTime: fc.constantFrom('2025-03-01T01:00:00Z', '2025-03-01T02:00:00Z'),
  },
  { requiredKeys: ['type'] },
);

it('gives the same result whatever the order of conditions', () => {
  const orders = fc
    .array(condition, { maxLength: 6 })
    .chain((list) => fc.tuple(fc.constant(list), fc.shuffledSubarray(list, { minLength: list.length })));
  fc.assert(
    fc.property(orders, fc.constantFrom('example.com/v1', 'karpenter.sh/v1'), ([a, b], apiVersion) => {
      const [first, second] = [a, b].map((conditions) => judge(widget({ conditions }, { apiVersion })));
      expect(second).toEqual(first);
    }),
    options,
  );
});

it('explains whatever does not pass, and throws on no JSON value', () => {
  const key = fc.constantFrom(
    ...'conditions type status reason message phase state statuses health ready error name'.split(' '),
    ...'replicas readyReplicas observedGeneration paused constructor toString __proto__'.split(' '),
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.jsonValue({ maxDepth: 1 }),
      fc.array(fc.oneof(condition, tie('value')), { maxLength: 3 }),
      fc.dictionary(key, tie('value'), { maxKeys: 5 }),
    ),
  }));
  const apiVersion = fc.constantFrom('example.com/v1', 'gloo.solo.io/v1', 'karpenter.sh/v1');
  fc.assert(
    fc.property(value, fc.record({ spec: value, apiVersion }), (status, rest) => {
      const { outcome, message } = judge(widget(status, rest));
      expect(message === '').toBe(outcome === 'Pass');
    }),
    options,
  );
});
