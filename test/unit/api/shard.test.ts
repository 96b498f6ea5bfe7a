import fc from 'fast-check';
import { expect, test } from 'vitest';
import { matchesLabels, parseSelector } from '../../../src/api/labels.js';
import { SHARD_SELECTOR_ANNOTATION } from '../../../src/api/names.js';
import {
  canonicalSelector,
  labelsFor,
  selectorOutside,
  shardFor,
  shardOfLease,
} from '../../../src/api/shard.js';

const shard = (text: string) => shardFor(parseSelector(text));

test.for<[string, RegExp]>([
  ['!core.rukpak.io/shard', /^bundle-health-main$/],
  ['core.rukpak.io/shard=eu-1', /^bundle-health-shard-eu-1$/],
  ['core.rukpak.io/shard in (eu-1)', /^bundle-health-shard-eu-1$/],
  ['core.rukpak.io/shard=EU_1', /^bundle-health-selector-core-rukpak-io-shard-eu-1-\w{10}$/],
  ['core.rukpak.io/shard=a,tier=b', /^bundle-health-selector-/],
  ['a=1', /^bundle-health-selector-a-1-\w{10}$/],
])('the Lease for %s is %s', ([text, name]) => {
  expect(shard(text).lease).toMatch(name);
});

test('a Lease is the same for every spelling of a selector, and differs between selectors', () => {
  expect(shard(' b notin (2, 1), a == 1').lease).toBe(shard('a=1,b notin (1,2)').lease);
  const selectors = ['a', '!a', 'a=', 'a=1', 'a!=1', 'A=1', 'a-1', 'a in (1,2)', 'a notin (1,2)'];
  expect(new Set(selectors.map((text) => shard(text).lease)).size).toBe(selectors.length);
});

test.for([undefined, '', 'a in (', 'a=2'])('a Lease annotated %j is not that of the shard a=1', (text) => {
  const annotations = text === undefined ? undefined : { [SHARD_SELECTOR_ANNOTATION]: text };
  expect(shardOfLease({ name: shard('a=1').lease, annotations })).toBeUndefined();
});

const term = fc.constantFrom('a', '!a', 'a=1', 'a=', 'a!=2', 'b=1', '!b', 'b in (1,2)', 'b notin (1,2)');
const anyShard = fc.array(term, { minLength: 1, maxLength: 3 }).map((terms) => shard(terms.join()));
const anyLabels = fc.dictionary(fc.constantFrom('a', 'b'), fc.constantFrom('', '1', '2', '3'));

test('a shard is read back from its Lease', () => {
  const property = fc.property(anyShard, anyLabels, ({ lease, selector }, labels) => {
    const annotations = { [SHARD_SELECTOR_ANNOTATION]: canonicalSelector(selector) };
    const read = shardOfLease({ name: lease, annotations });
    expect(read?.lease).toMatch(/^[a-z0-9]+(-[a-z0-9]+)*$/);
    expect(matchesLabels(read?.selector, labels)).toBe(matchesLabels(selector, labels));
  });
  fc.assert(property, { seed: 19 });
});

test('a bundle that no shard selects is always selected as being outside them', () => {
  const property = fc.property(fc.array(anyShard, { maxLength: 3 }), anyLabels, (shards, labels) => {
    fc.pre(!shards.some(({ selector }) => matchesLabels(selector, labels)));
    expect(matchesLabels(selectorOutside(shards), labels)).toBe(true);
  });
  fc.assert(property, { seed: 19, numRuns: 300 });
});

test.for(['a=1', 'a', '!a', 'a in (1,2),b!=1', 'a=1,a'])('%s selects the labels made for it', (text) => {
  expect(matchesLabels(parseSelector(text), labelsFor(shard(text)))).toBe(true);
});
