import { expect, test } from 'vitest';
import { Cases } from '../../fuzz/cel-cases.js';
import { endingOf } from '../../fuzz/cel.js';
import { widget } from './probe-fixtures.js';

test('random expressions over random objects end in a value or a clean error', { timeout: 120_000 }, () => {
  const cases = new Cases(1);
  const endings = new Set<string>();
  for (let count = 0; count < 400; count++) {
    const { source, fields } = cases.next();
    expect(() => endings.add(endingOf(source, widget(fields))), source).not.toThrow();
  }
  expect([...endings].sort()).toEqual(['absent', 'error', 'over budget', 'refused', 'value']);
});
