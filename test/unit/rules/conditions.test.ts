import { describe, expect, it } from 'vitest';
import {
  changedAtOf,
  conditionsOf,
  describeCondition,
  findCondition,
  isStale,
} from '../../../src/rules/conditions.js';
import { at, make } from './kinds/fixtures.js';

describe('conditions', () => {
  it('reads sloppy statuses and passes over what is no condition', () => {
    const conditions = [
      { type: 'C', status: null, reason: 7 },
      null,
      { status: 'True' },
      { type: 'B', status: 'false', reason: 'Down', message: 'no route' },
      { type: 'A', status: true },
    ];
    expect(conditionsOf({ conditions }).map(describeCondition)).toEqual([
      'A=True',
      'B=False (Down: no route)',
      'C=Unknown',
    ]);
  });

  it('takes the newest of a repeated type, and dates the object by it', () => {
    const conditions = [
      { type: 'Ready', status: 'False', lastTransitionTime: at(1), lastHeartbeatTime: at(9) },
      { type: 'Ready', status: 'True', lastTransitionTime: at(2) },
    ];
    expect(findCondition({ conditions }, 'Ready').status).toBe('True');
    expect(changedAtOf(make('v1', 'Node', {}, { conditions }))).toBe(Date.parse(at(2)));
  });

  it.each([
    [1, undefined, true],
    ['1', undefined, true],
    [-1, undefined, true],
    ['2', undefined, false],
    ['7c9d5f', undefined, false],
    ['0000001', undefined, false],
    [2, 1, true],
    [undefined, 0, false],
  ])(
    'at generation 2, with %j observed by the status and %j by a condition, stale is %j',
    (top, own, stale) => {
      const status = { observedGeneration: top, conditions: [{ type: 'Ready', observedGeneration: own }] };
      expect(isStale(make('v1', 'Pod', {}, status), findCondition(status, 'Ready'))).toBe(stale);
    },
  );
});
