import { describe, expect, test } from 'vitest';
import { runProbe } from './probe-fixtures.js';

const lines = (text: string) => text.trim().split(/\n\s*/);
const run = (rule: string) => runProbe({ cel: { rule } }, { none: null, cpu: 0.5, ports: [80, 443] });

/** Each line is true. */
const TRUTHS = {
  syntax: String.raw`
    .25 == 2.5e-1 && 0x1F == 31 && 0xFu == 15u && -9223372036854775808 < 0 && --2 == 2 && 5 -2 == 3
    2 + 3 * 4 - 10 / 5 % 3 == 12 && (false ? 1 : true ? 2 : 3) == 2 && (true || false && false)
    '\x41\101\u0041\U00000041' == 'AAAA' && r'\n' == '\\n' && '''it's''' == "it's" && '\U0001F600' == '😀'
    b'é' == b'\xc3\251' && size(br'\x00') == 4 && size([1, 2,]) == 2 // A comment.
    {'a-b': 1}.${'`a-b`'} == 1 && {'in': 1, 'namespace': 2}.namespace == 2`,
  'numbers and maps': String.raw`
    -7 / 2 == -3 && -7 % 2 == -1 && int(-2.9) == -2 && int(7u) == 7 && uint('7') == 7u && double('1e2') == 100.0
    1u < 1.5 && -1 < 0u && dyn(2u) == 2.0 && 0.0 / 0.0 != 0.0 / 0.0 && !(0.0 / 0.0 <= 1.0)
    {2u: 'x'}[2] == 'x' && 2.0 in {2: 'x'} && {1: 1} == {1u: 1.0} && self.ports[1u] == 443
    b'a' < b'ab' && false < true && '\uffff' < '😀' && bool('True') && string(1.0 / 0.0) == '+Inf'
    type(now) == google.protobuf.Timestamp && type(type(1)) == type && type(1u) != int
    math.least(2, 1.5, 3u) == 1.5 && math.greatest([4]) == 4 && math.round(-2.5) == -3.0 && math.abs(-3) == 3
    math.bitShiftRight(-1, 63) == 1 && math.bitShiftLeft(1, 63) < 0 && math.bitXor(6u, 3u) == 5u
    base64.decode('b2s') == b'ok' && base64.encode(b'ok') == 'b2s=' && b'ok'.hex() == '6f6b' && b'ok'.at(0) == 111`,
  time: String.raw`
    string(duration('-1.5s')) == '-1.5s' && string(duration('1h.5m1ns')) == '3630.000000001s' && duration('0') == duration('0s')
    duration('-90m').getHours() == -1 && duration('1.5s').getMilliseconds() == 1500 && duration('1m') + now > now
    string(timestamp('2030-01-01T01:00:00.000000010+01:00')) == '2030-01-01T00:00:00.00000001Z'
    int(timestamp('1969-12-31T23:59:59.5Z')) == -1 && timestamp('1969-12-31T23:59:59.5Z').getMilliseconds() == 500
    now.getMinutes('+05:45') == 45 && now.getHours('-01:00') == 11 && now.getHours('UTC') == 12 && now.getDayOfWeek() == 2
    now.getHours('Europe/Berlin') == 13 && (now + duration('4800h')).getHours('Europe/Berlin') == 14
    timestamp('2028-12-31T23:00:00Z').getDayOfYear() == 365 && now.getDate() == 1 && now.getDayOfMonth() == 0
    now - timestamp('0001-01-01T00:00:00Z') > duration('1h')
    timestamp('Tue, 01 Jan 2030 12:00:00 GMT') == now && timestamp('2030-01-01 12:00:00 +0000 UTC') == now`,
  loops: String.raw`
    [].all(n, n > 0) && [].map(n, n / 2) == [] && [0, 1].exists(n, 1 / n == 1)
    self.ports.all(i, port, self.ports[i] == port) && self.metadata.existsOne(k, v, k == 'name' && v == 'w')
    self.ports.transformList(i, port, i > 0, port + i) == [444] && self.ports.transformMap(i, port, port) == {0: 80, 1: 443}
    {'a': 'b'}.transformMapEntry(k, v, {v: k}) == {'b': 'a'} && [1].all(a, b, [5].all(c, d, a + b + c + d == 6))`,
  optionals: String.raw`
    [?self.?nothing, ?self.?cpu] == [0.5] && {?'a': self.?none, ?'b': optional.of(1)} == {'b': 1}
    self.?cpu.optMap(n, n * 2) == optional.of(1.0) && !self.?metadata.optFlatMap(m, m.?uid).hasValue()
    !optional.ofNonZeroValue('').hasValue() && optional.ofNonZeroValue([0]).hasValue() && {'a': null}.?a.hasValue()
    self.ports.last().value() == 443 && [].first().orValue(1) == 1 && [self.?cpu, self.?no].unwrapOpt() == [0.5]
    !self.?cpu.deeper.hasValue() && !has(self.?nothing.deeper)`,
  strings: String.raw`
    size('a😀b') == 3 && 'a😀b'.charAt(1) == '😀' && 'a😀b'.indexOf('b') == 2 && 'a😀b'.substring(1, 2) == '😀'
    '😀a😀a'.lastIndexOf('a', 2) == 1 && 'a😀'.reverse() == '😀a' && 'a😀'.split('') == ['a', '😀']
    'a,b,c'.split(',', 2) == ['a', 'b,c'] && 'aaa'.replace('a', 'b', 2) == 'bba' && 'ab'.replace('', '-') == '-a-b-'
    'Éa'.lowerAscii() == 'Éa' && 'éa'.upperAscii() == 'éA' && '\u0085 a\n'.trim() == 'a' && strings.quote('"\n') == r'"\"\n"'
    '%.1f%% %.1f %.0f %.1e %X %b'.format([0.25, 0.75, 0.5, 125, 255, 5]) == '0.2% 0.8 0 1.2e+02 FF 101'
    '%s'.format([{'b': [1, null], 'a': duration('1m')}]) == '{a: 60s, b: [1, null]}'
    'a1b22c333'.findAll('[0-9]+') == ['1', '22', '333'] && 'a1b22'.findAll('[0-9]', 2) == ['1', '2'] && 'a'.find('b') == ''
    'baab'.findAll('a*') == ['', 'aa', ''] && 'a'.findAll('a', 0) == [] && '😀😀'.findAll('.') == ['😀', '😀']`,
  lists: String.raw`
    [2, 1.5, 3].min() == 1.5 && ['a', 'b'].max() == 'b' && [1, 1, 2].isSorted() && ![2, 1].isSorted() && [].sum() == 0
    [duration('1m'), duration('1s')].sum() == duration('61s') && [1, 2, 1].lastIndexOf(1) == 2 && [1].indexOf(2) == -1
    [10, 9].sort() == [9, 10] && ['bb', 'c'].sortBy(s, size(s)) == ['c', 'bb'] && [1, 1.0, 2].distinct() == [1, 2]
    [[1], [[2]]].flatten() == [1, [2]] && [[[2]]].flatten(2) == [2] && lists.range(4).slice(1, 3).reverse() == [2, 1]
    sets.equivalent([1, 1, 2], [2, 1]) && !sets.contains([1], [1, 2]) && sets.intersects([1, 2], [2]) && !sets.intersects([1], [])`,
  quantities: String.raw`
    quantity('1.5Ki').asInteger() == 1536 && quantity('1e3') == quantity('1k') && quantity('1E') == quantity('1e18')
    quantity(self.cpu) == quantity('500m') && quantity('0.1n') == quantity('1n') && quantity('-.1n').sign() == -1
    quantity('100m').add(quantity('200m')).sub(1).asApproximateFloat() == -0.7 && !quantity('1m').isInteger()
    quantity('1Mi').compareTo(quantity('1M')) == 1 && !quantity('10E').isInteger()
    ['', '.', 'Mi', '1K', '1mi', '1 Gi', '1e', '1e3k', '1.2.3'].all(text, !isQuantity(text))`,
  versions: String.raw`
    cel.bind(v, ['1.0.0-2', '1.0.0-10', '1.0.0-a', '1.0.0-a.1', '1.0.0-a.b', '1.0.0', '1.9.0', '1.10.0'], v.all(i, a, v.all(j, b, semver(a).compareTo(semver(b)) == math.sign(i - j))))
    semver('1.2.3+a') == semver('1.2.3+b') && semver('1.2.3-x-y').patch() == 3 && semver('v01.00.2-rc', true) == semver('1.0.2-rc')
    ['v1.2.3', '1.2', '01.2.3', '1.2.3-01', '1.2.3-', '1.2.3+'].all(text, !isSemver(text)) && isSemver('v1', true)`,
  URLs: String.raw`
    cel.bind(u, url('HTTPS://me@[::1]:443/a b/../c%2F'), [u.getScheme(), u.getHost(), u.getHostname(), u.getEscapedPath()] == ['https', '[::1]:443', '::1', '/a%20b/../c%2F'])
    url('/p?a=1&b=x+y&a=%32#c').getQuery() == {'a': ['1', '2'], 'b': ['x y']} && url('/p').getHost() == '' && url('a://b').getEscapedPath() == ''
    ['', 'example.com', '../a', 'https://a:b', 'https://a b', '/%zz', '/\n'].all(text, !isURL(text))`,
  addresses: String.raw`
    ip('2001:DB8:0::1') == ip('2001:db8::1') && !ip.isCanonical('2001:DB8::1') && ip('1.2.3.4').family() == 4
    ['1.2.3', '1.2.3.4.', '1.2.3.256', '01.2.3.4', '::ffff:1.2.3.4', 'fe80::1%eth0', '1::2::3', ''].all(text, !isIP(text))
    ip('10.0.0.1').isGlobalUnicast() && ip('fe8::1').isGlobalUnicast() && ip('febf::1').isLinkLocalUnicast() && ip('ff02::1').isLinkLocalMulticast()
    ['0.0.0.0', '127.1.1.1', '169.254.0.1', '239.0.0.1', '255.255.255.255', '::', 'ff0e::1'].all(text, !ip(text).isGlobalUnicast())
    string(cidr('10.1.2.3/15').masked()) == '10.0.0.0/15' && string(cidr('1:2::ffff/113').masked()) == '1:2::8000/113'
    cidr('10.1.2.3/8').ip() == ip('10.1.2.3') && cidr('::/0').prefixLength() == 0 && !isCIDR('10.0.0.0/33') && !isCIDR('10.0.0.0')
    cidr('10.0.0.0/8').containsCIDR('10.9.0.0/16') && !cidr('10.0.0.0/8').containsCIDR(cidr('10.0.0.0/7')) && !cidr('::/0').containsIP('1.2.3.4')
    cidr('1::/16').containsIP(ip('1:ffff::')) && !cidr('1::/16').containsIP('2::') && cidr('::/127').containsIP('::1')`,
};

describe.each(Object.entries(TRUTHS))('%s', (_name, rules) => {
  test.each(lines(rules))('%s', (rule) => {
    expect(run(rule)).toMatchObject({ outcome: 'Pass' });
  });
});

test.each([
  ['9223372036854775807 + 1', 'int overflow'],
  ['-9223372036854775808 / -1', 'int overflow'],
  ['0u - 1u', 'uint overflow'],
  ['int(1e30)', 'integer overflow'],
  ["int('')", 'Invalid integer'],
  ["double('0x10')", 'Invalid double'],
  ["string(b'\\xff')", 'not UTF-8'],
  ['{1: 1, 1u: 2}', 'the same key twice'],
  ['{1.5: 1}', 'cannot be of type double'],
  ["{'a': 1}.?a.b", 'is not a list or a map'],
  ["timestamp('2030-02-30T00:00:00Z')", 'Invalid time'],
  ["timestamp('not a time, but ends in 2030')", 'Invalid time'],
  ["timestamp('9999-12-31T23:59:59Z') + duration('1s')", 'timestamp overflow'],
  ["duration('s')", 'Invalid duration'],
  ["now.getHours('Mars/Olympus')", 'Invalid time zone: "Mars/Olympus"'],
  ["'a😀'.substring(3)", 'index out of range: 3'],
  ["'%d'.format(['a'])", '%d cannot format type string'],
  ["'%s %s'.format([1])", 'too few values'],
  ['[].max()', 'an empty list'],
  ["[1, 'a'].sort()", 'cannot order a list of number and string'],
  ['[1].slice(0, 2)', 'cannot slice'],
  ["[1, 2].transformMapEntry(i, v, {'k': v})", 'the same key twice'],
  ["quantity('1m').asInteger()", 'not a whole number'],
  ["cidr('::/0').containsIP('nope')", 'Invalid ip: "nope"'],
])('%s is an error', (expression, message) => {
  expect(run(`size([${expression}]) == 1`)).toMatchObject({
    outcome: 'Unknown',
    message: expect.stringContaining(message),
  });
});
