// kubectl reads YAML with go-yaml v2, which follows neither YAML 1.1 nor 1.2: `0644` and `yes` are a
// number and a boolean, while dates, `12:30` and `e3` are strings. These are its rules.

export type ScalarValue = string | number | bigint | boolean | null;

const spelled = (words: string, value: ScalarValue): [string, ScalarValue][] =>
  words.split(' ').map((word) => [word, value]);

const WORDS = new Map([
  ...spelled('y Y yes Yes YES true True TRUE on On ON', true),
  ...spelled('n N no No NO false False FALSE off Off OFF', false),
  ...spelled(' ~ null Null NULL', null),
  ...spelled('.nan .NaN .NAN', NaN),
  ...spelled('.inf .Inf .INF +.inf +.Inf +.INF', Infinity),
  ...spelled('-.inf -.Inf -.INF', -Infinity),
]);

const INTEGER = /^([-+]?)(0x[\da-f]+|0o?[0-7]+|0b[01]+|0|[1-9]\d*)$/i;
const FLOAT = /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i;
const FRACTION = /^\.\d+(_\d+)*(e[-+]?\d+(_\d+)*)?$/i;
const LONGEST_INTEGER = 80;

function integerOf(text: string): bigint | undefined {
  const [, sign, digits] = (text.length <= LONGEST_INTEGER && INTEGER.exec(text)) || [];
  if (!digits) return undefined;
  const magnitude = BigInt(digits.replace(/^0(?=\d)/, '0o'));
  if (sign === '-') return magnitude <= 2n ** 63n ? -magnitude : undefined;
  return magnitude < 2n ** (sign ? 63n : 64n) ? magnitude : undefined;
}

function floatOf(text: string): number | undefined {
  return FLOAT.test(text) && Number.isFinite(Number(text)) ? Number(text) : undefined;
}

/** What unquoted text means. Integers are bigints, to tell them from floats. */
export function resolvePlain(text: string): ScalarValue {
  const word = WORDS.get(text);
  if (word !== undefined) return word;
  if (!/^[-+\d]/.test(text) && !FRACTION.test(text)) return text;
  const bare = text.replaceAll('_', '');
  return integerOf(bare) ?? floatOf(bare) ?? text;
}

/** What text means under an explicit tag; undefined if it does not fit. Unknown tags give strings. */
export function resolveTagged(tag: string, text: string): ScalarValue | undefined {
  const value = resolvePlain(text);
  switch (tag.replace('tag:yaml.org,2002:', '!!')) {
    case '!!int':
      return typeof value === 'bigint' ? value : undefined;
    case '!!float':
      return typeof value === 'bigint' || typeof value === 'number' ? Number(value) : undefined;
    case '!!bool':
      return typeof value === 'boolean' ? value : undefined;
    case '!!null':
      return value === null ? null : undefined;
    case '!!binary':
      return /^[\s\da-z+/=]*$/i.test(text) ? Buffer.from(text, 'base64').toString() : undefined;
    default:
      return text;
  }
}

/** Go's shortest `%g` of a 32-bit float. */
function floatKey(value: number): string {
  const single = Math.fround(value);
  if (Number.isNaN(single)) return '.nan';
  if (!Number.isFinite(single)) return single > 0 ? '.inf' : '-.inf';
  let digits = 1;
  while (Math.fround(Number(single.toPrecision(digits))) !== single) digits += 1;
  const shortest = Number(single.toPrecision(digits));
  const size = Math.abs(shortest);
  if (size === 0 || (size >= 1e-4 && size < 1e6)) return String(shortest);
  return shortest.toExponential().replace(/e([-+])(\d)$/, 'e$10$2');
}

/** The JSON key for a scalar: `on` becomes "true" and `0x10` becomes "16". */
export function keyText(value: NonNullable<ScalarValue>): string {
  return typeof value === 'number' ? floatKey(value) : String(value);
}
