// Damaged YAML and JSON against the reader and its guards: npx tsx test/fuzz/yaml.ts SECONDS SEED

import assert from 'node:assert/strict';
import { rejectDuplicates } from '../../src/manifests/objects.js';
import { parseManifests } from '../../src/manifests/parse.js';
import { fuzz, SECRET, type Random } from '../support/sources/fuzz.js';
import { FRAGILE_OBJECTS, ODD_YAML } from '../support/sources/odd-yaml.js';

const HEAD = 'apiVersion: v1\nkind: Secret\nmetadata:\n  name: a\n';
const OBJECT = {
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name: 'a', labels: { a: 'b' } },
  data: { key: SECRET },
};
const LIST = { apiVersion: 'v1', kind: 'SecretList', items: [OBJECT, { metadata: { name: 'b' } }] };

const SAMPLES = [
  HEAD,
  `${HEAD}stringData:\n  key: ${SECRET}\n  text: |\n    ${SECRET}\n`,
  `${HEAD}a: &a [1, {b: 2}]\nb: &b {c: *a, d: *a}\nc: &c {<<: *b, e: [*b, *b]}\nd: [*c, *c]\n`,
  `${HEAD}spec:\n${ODD_YAML.slice(ODD_YAML.indexOf('  tagged'))}\n`,
  `${HEAD}spec:\n${ODD_YAML}\n`,
  FRAGILE_OBJECTS,
  JSON.stringify(LIST, null, 1),
  `${JSON.stringify(OBJECT)}\n---\n${JSON.stringify(LIST.items[1])}`,
];

const WORDS = [
  ...Array.from('{}[]"\':,-?&*!|>#%@`\\\n\t\r \u00a0\u0085\u2028\ufeff'),
  ...[
    '- ',
    ': ',
    '? ',
    '\n  ',
    '\n---\n',
    '\n...\n',
    '<<: ',
    '&a ',
    '*a',
    '*b ',
    '|+9',
    '>-',
    '//',
    '/*',
    '```',
  ],
  ...[
    '!!binary ',
    '!!float ',
    '!!set ',
    '!<%> ',
    '!e!x ',
    '%YAML 1.1\n',
    '%TAG ! x\n',
    '\\U7fffffff',
    '\\ud800',
  ],
  ...['.nan', '1e-46', '0x', '__proto__: ', 'toString: ', 'kind: List\n', 'items: ', 'null'],
];

function inputOf(random: Random): Buffer {
  if (random.oneIn(5)) return Buffer.from(JSON.stringify(random.distort(random.pick([OBJECT, LIST]))));
  if (random.oneIn(5))
    return Buffer.from(HEAD + Array.from({ length: random.below(12) }, () => random.pick(WORDS)).join(''));
  const text = random.damage(random.pick(SAMPLES), WORDS);
  // Most damage is kept to valid UTF-8, so that it gets past the decoder.
  if (random.oneIn(20)) return random.oneIn(2) ? text : Buffer.from(`\ufeff${text.toString()}`, 'utf16le');
  return Buffer.from(text.toString().replace(/[^\t\n\r -\ufffc]/g, ''));
}

await fuzz(/^(f|kustomization)\.yaml:\d+: |^the bundle has more than the limit/, (random) => {
  const path = random.oneIn(20) ? 'kustomization.yaml' : 'f.yaml';
  const manifests = parseManifests([{ path, content: inputOf(random) }], {
    maxObjects: 100,
    maxTokens: 20_000,
  });
  for (const { object } of manifests) {
    for (const text of [object.apiVersion, object.kind, object.metadata.name])
      assert(text && typeof text === 'string');
    // What is sent to the API server reads back as the same object.
    const json = JSON.stringify(object);
    assert.equal(JSON.stringify(parseManifests([{ path, content: Buffer.from(json) }])[0]?.object), json);
  }
  rejectDuplicates(manifests);
});
