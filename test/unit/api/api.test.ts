import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { requestOf } from '../../../src/api/bundle.js';
import { crdsYaml, customResourceDefinitions } from '../../../src/api/crds.js';
import { formatDuration, parseDuration } from '../../../src/api/duration.js';
import { hashOf } from '../../../src/api/hash.js';
import { formatSelector, matchesLabels, type LabelSelector } from '../../../src/api/labels.js';
import { printable, truncate } from '../../../src/api/text.js';

test('crds/ is what the schema generates (npm run generate)', () => {
  expect(readFileSync('crds/crds.yaml', 'utf8')).toBe(crdsYaml());
});

test('every field has a description', () => {
  const undescribed = (schema: any, path: string): string[] => [
    ...Object.entries<any>(schema.properties ?? {}).flatMap(([name, child]) =>
      name === 'metadata' && !path
        ? []
        : [...(child.description ? [] : [`${path}.${name}`]), ...undescribed(child, `${path}.${name}`)],
    ),
    ...(schema.items ? undescribed(schema.items, path) : []),
  ];
  const schemas = customResourceDefinitions().map((crd: any) => crd.spec.versions[0].schema.openAPIV3Schema);
  expect(schemas.flatMap((schema) => undescribed(schema, ''))).toEqual([]);
});

// Statuses hold these hashes. A new value would make every installed bundle look out of date.
test('stored hashes keep their values', () => {
  expect(hashOf({ b: [1], a: 'x' })).toBe('6c17667416');
  expect(hashOf({ a: 'x', b: [1] })).toBe('6c17667416');
  expect(requestOf({ source: { type: 'image', image: { ref: 'example.com/a:1' } } })).toBe('31a9493019');
});

test('a template asks for the same install as a source', () => {
  const source = { type: 'image', image: { ref: 'a' } } as const;
  expect(requestOf({ template: { spec: { source } }, health: { brokenAfter: '1s' } })).toBe(
    requestOf({ source, adopt: false }),
  );
});

test.each([
  ['0s', 0],
  ['1h30m', 5_400_000],
  ['1s500ms', 1500],
])('the duration %s is %d ms', (text, milliseconds) => {
  expect([parseDuration(text), formatDuration(milliseconds)]).toEqual([milliseconds, text]);
});

test.each(['', '10', '-1s', '1d'])('%j is not a duration', (text) => {
  expect(() => parseDuration(text)).toThrow('is not a duration');
});

test.each<[LabelSelector, string, boolean]>([
  [{}, '', true],
  [{ matchLabels: { app: 'web' } }, 'app=web', true],
  [{ matchExpressions: [{ key: 'app', operator: 'In', values: ['a', 'b'] }] }, 'app in (a,b)', false],
  [{ matchExpressions: [{ key: 'tier', operator: 'NotIn', values: ['a'] }] }, 'tier notin (a)', true],
  [{ matchExpressions: [{ key: 'constructor', operator: 'Exists' }] }, 'constructor', false],
  [{ matchExpressions: [{ key: 'app', operator: 'DoesNotExist' }] }, '!app', false],
])('selector %j', (selector, text, matches) => {
  expect([formatSelector(selector), matchesLabels(selector, { app: 'web' })]).toEqual([text, matches]);
});

test('text is cut between characters, and cannot steer a terminal', () => {
  expect(truncate('€€€€', 10)).toBe('€€...');
  expect(printable('a\n\u001b[31m\u202eb')).toBe('a \\u001b[31m\\u202eb');
});
