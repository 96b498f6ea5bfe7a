import { expect, test } from 'vitest';
import { z } from 'zod';
import { isWellFormed } from '../../../src/api/cause.js';
import { causeSchema } from '../../../src/api/schema/cause.js';

const ODD_VALUES = [undefined, null, '', 'text', 1, 1.5, true, [], ['text'], [1], {}];

/** A value with every field of a JSON schema, followed by each variant of it that has one field replaced. */
function variantsOf(schema: any): unknown[] {
  if (!schema.properties)
    return [
      schema.enum?.[0] ?? { string: 'text', integer: 1, array: [] }[schema.type as string],
      ...ODD_VALUES,
    ];
  const fields = Object.entries(schema.properties).map(([key, each]) => [key, variantsOf(each)] as const);
  const whole = Object.fromEntries(fields.map(([key, [first]]) => [key, first]));
  const changed = fields.flatMap(([key, values]) => values.map((value) => ({ ...whole, [key]: value })));
  return [whole, ...changed, ...ODD_VALUES];
}

test('isWellFormed agrees with the schema on every field of a cause', () => {
  const causes: any[] = variantsOf(z.toJSONSchema(causeSchema));
  expect(isWellFormed(causes[0])).toBe(true);
  expect(causes.filter((cause) => isWellFormed(cause) !== causeSchema.safeParse(cause).success)).toEqual([]);
});
