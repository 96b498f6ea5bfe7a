import type { ProbeSpec } from '../../api/types.js';
import {
  changedAtOf,
  describeCondition,
  describeLag,
  findCondition,
  isStale,
} from '../../rules/conditions.js';
import { PASS, type Rule } from '../../rules/result.js';

export function conditionProbe({ type, status = 'True' }: NonNullable<ProbeSpec['condition']>): Rule {
  const expected = `expected ${type}=${status}`;
  return (object) => {
    const condition = findCondition(object.status, type);
    if (!condition) return { outcome: 'NotReady', message: `condition ${type} is absent, ${expected}` };
    const changedAt = changedAtOf(object, [condition]);
    if (isStale(object, condition))
      return { outcome: 'Stale', message: describeLag(object, condition), changedAt };
    if (condition.status === status) return { ...PASS, changedAt };
    return { outcome: 'NotReady', message: `${expected}, found ${describeCondition(condition)}`, changedAt };
  };
}
