import { stringify } from 'yaml';
import type { Random } from './fuzz.js';

// Documents as charts render them, and near misses, for comparing the skimmer with the full parser.

const KEYS = `name namespace kind replicas ttlSecondsAfterFinished labels spec items a b.c/d on 010 1e3 null
  "quoted" 'name' __proto__ constructor << ?`.split(/\s+/);

const SCALARS =
  String.raw`web|two words|3|0644|0x1F|1_0|1.5|.inf|-.inf|~|null|yes|-1|--flag=a:b|-|a#b|a #b|a:b|a: b|a:
  |http://a/b|é|日本|😀|=|<<|$(A)|/*|~~~|---|...|%a|@a|*a|&a b|!a b|? a|,a|a,b]|""|''|"a"|'a'|"a: #b"|'it''s'|"a\"b"
  |"\u00e9\n"|"\q"|"\u12"|"a\|"a|'a|a"|a'|"a"b|"a"#b|"a" #b|"a": b|[]|{}|[ ]|[a, "b", 'c', 1]|[a,]|[a|[a]b|[a]: b
  |[on, null]|["a":b]|{a: b}|{} #a|{}a`
    .replace(/\n +/g, '')
    .split('|');

const HEADERS = ['|', '|-', '|+', '>', '>-', '| #a', '|#a', '|2', '| a'];
const INSERTS = [
  ...Array.from(' \t\r\n:-#"\'\\|>[]{},&*!%`\u00a0\u2028\u0085\ufeff'),
  ': ',
  '- ',
  ' #',
  '\n---\n',
];
const ODD_LINES = ['', '', '# a', '#', '\t', '\ta', '---', '--- a', '...', '%YAML 1.1', '```', '-', 'a'];

const pad = (width: number) => ' '.repeat(Math.max(0, width));
const some = <T>(random: Random, most: number, make: () => T[]) =>
  Array.from({ length: 1 + random.below(most) }, make).flat();

/** Mostly one of the first few, which are the ordinary ones. */
const usual = (random: Random, items: string[], few: number) =>
  random.pick(random.oneIn(5) ? items : items.slice(0, few));

/** A key or a dash with its value. */
function entry(random: Random, head: string, column: number, depth: number): string[] {
  const inner = column + 1 + random.below(3);
  const scalar = () => usual(random, SCALARS, 7);
  const below = () =>
    some(random, 3, () => [random.oneIn(5) ? pad(random.below(inner + 2)) : pad(inner) + scalar()]);
  const nested = (lines: string[]) =>
    head.endsWith('-') && random.oneIn(2) && lines[0]!.startsWith(pad(column + 2))
      ? [head + lines[0]!.slice(head.length), ...lines.slice(1)]
      : [head + random.pick(['', '', ' ', ' # a']), ...lines];
  const quote = random.pick(['"', "'", '']);
  switch (random.below(depth > 0 ? 10 : 6)) {
    case 0:
      return [`${head} ${usual(random, HEADERS, 5)}`, ...below()];
    case 1:
      return [`${head} ${quote}${scalar()}`, ...below(), `${pad(inner)}a${quote}`];
    case 2:
      return random.oneIn(3) ? [head] : nested([pad(inner) + scalar()]);
    case 6:
    case 7:
      return nested(mapping(random, inner, depth - 1));
    case 8:
    case 9: {
      const dash = head.endsWith(':') && random.oneIn(2) ? column : inner;
      return nested(some(random, 3, () => entry(random, `${pad(dash)}-`, dash, depth - 1)));
    }
    default:
      return [`${head} ${scalar()}`];
  }
}

function mapping(random: Random, column: number, depth: number): string[] {
  return some(random, 3, () => entry(random, `${pad(column)}${usual(random, KEYS, 10)}:`, column, depth));
}

function damageLine(random: Random, lines: string[]) {
  const row = random.below(lines.length);
  const line = lines[row] ?? '';
  const at = random.pick([random.below(line.length + 1), line.length, line.search(/\S|$/)]);
  const edits = [
    [],
    [pad(random.below(7)) + usual(random, ODD_LINES, 4), line],
    [pad(random.below(7)) + line.trimStart()],
    [line.slice(0, at) + random.pick(INSERTS) + line.slice(at)],
    [line.slice(0, at) + line.slice(at + 1)],
  ];
  lines.splice(row, 1, ...random.pick(edits));
}

/** One object, which half the time is damaged. */
export function chartDocument(random: Random): string {
  const lines = [
    '# Source: shop/templates/a.yaml',
    `apiVersion: ${usual(random, ['batch/v1', 'v1', 'kustomize.config.k8s.io/v1', '1'], 2)}`,
    `kind: ${usual(random, ['Job', '"Deployment"', 'List', 'PodList', '>-\n  Job'], 2)}`,
    'metadata:',
    `  name: ${usual(random, ['web', "'api'", 'x'.repeat(254), '"w\\u0065b"', ...SCALARS], 2)}`,
    ...(random.oneIn(4) ? mapping(random, 2, 1) : []),
    'spec:',
    ...(random.oneIn(8)
      ? stringify(
          {
            text: some(random, 12, () => SCALARS.slice(random.below(60)).slice(0, 2)).join(
              random.pick([' ', '\n']),
            ),
          },
          { lineWidth: 30 },
        )
          .split('\n')
          .map((line) => `  ${line}`)
      : mapping(random, 2, 2)),
    ...(random.oneIn(6) ? mapping(random, 0, 1) : []),
  ];
  while (random.oneIn(2)) damageLine(random, lines);
  return lines.join('\n') + random.pick(['\n', '\n', '']);
}
