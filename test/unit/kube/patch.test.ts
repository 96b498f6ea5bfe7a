import fc from 'fast-check';
import { expect, test } from 'vitest';
import { jsonPatch, type Operation } from '../../../src/kube/json-patch.js';
import { mergePatch } from '../../../src/kube/merge-patch.js';

test('a merge patch holds only what changed, and nulls what went', () => {
  expect(
    mergePatch({ a: { b: 1, c: 2 }, d: [1], e: 1 }, { a: { b: 1 }, d: [1, 2], e: 1, f: { g: 1 } }),
  ).toEqual({
    a: { c: null },
    d: [1, 2],
    f: { g: 1 },
  });
});

test.each([
  ['nothing', { a: [{ b: 1 }] }, { a: [{ b: 1 }], c: undefined }, []],
  ['a field', { a: { b: 1, c: 2 } }, { a: { b: 1, c: 3 } }, [{ op: 'add', path: '/a/c', value: 3 }]],
  ['a key with a slash', { 'a/~': 1 }, {}, [{ op: 'remove', path: '/a~1~0' }]],
  ['an item', { a: [1, 2, 3] }, { a: [1, 4, 3] }, [{ op: 'replace', path: '/a/1', value: 4 }]],
  ['a new first item', { a: [1, 2] }, { a: [0, 1, 2] }, [{ op: 'add', path: '/a/0', value: 0 }]],
  [
    'a history that moves on',
    { a: [1, 2, 3] },
    { a: [2, 3, 4] },
    [
      { op: 'remove', path: '/a/0' },
      { op: 'add', path: '/a/2', value: 4 },
    ],
  ],
])('a JSON patch that changes %s', (_, from, to, operations) => {
  expect(jsonPatch(from, to, '')).toEqual(operations);
});

test('a list in which very many items change is sent whole', () => {
  const from = Array.from({ length: 20_000 }, (_, index) => index);
  const to = from.map((item) => item + 0.5);
  expect(jsonPatch(from, to, '/a')).toEqual([{ op: 'add', path: '/a', value: to }]);
});

/** RFC 6902, as far as these operations go. It throws for a path that is missing. */
function applied(document: any, operations: Operation[]) {
  for (const operation of structuredClone(operations)) {
    const [, ...steps] = operation.path
      .split('/')
      .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
    const last = steps.pop()!;
    const parent = steps.reduce((value, step) => value[step], document);
    if (operation.op !== 'add' && !Object.hasOwn(parent, last)) throw new Error(`no ${operation.path}`);
    const values = 'value' in operation ? [operation.value] : [];
    if (Array.isArray(parent)) parent.splice(Number(last), Number(operation.op !== 'add'), ...values);
    else if (values.length > 0) parent[last] = values[0];
    else delete parent[last];
  }
  return document;
}

test('a JSON patch turns any value into any other', () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(0, 1, 2, null, 'a'),
      fc.array(tie('value'), { maxLength: 8 }),
      fc.dictionary(fc.constantFrom('a', 'b/c', '~1', '', 'constructor'), tie('value'), {
        noNullPrototype: true,
      }),
    ),
  }));
  fc.assert(
    fc.property(value, value, (from, to) => {
      const patched = applied({ status: structuredClone(from) }, jsonPatch(from, to, '/status'));
      expect(patched).toEqual({ status: to });
    }),
    { seed: 1, numRuns: 3000 },
  );
});
