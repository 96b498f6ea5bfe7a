import { describe, expect, test } from 'vitest';
import { contextWith, NOW, probeOf, runProbe, widget } from './probe-fixtures.js';

const fields = {
  spec: { replicas: 4, ratio: 0.5, whole: 1, name: 'web-1', pattern: '^web', none: null, constructor: 'c' },
  status: {
    ready: 3,
    sizes: [1, 2.5, 3],
    at: '2030-01-01T12:59:00.123456789+01:00',
    conditions: [
      { type: 'Synced', status: 'False', reason: 'Denied' },
      { type: 'Ready', status: 'True' },
    ],
  },
};
const run = (rule: string, rest = {}) =>
  runProbe({ cel: { rule, ...rest } }, fields, [widget(fields), widget()]);

describe('a rule', () => {
  test.each([
    'self.status.ready * 2 > self.spec.replicas',
    'self.status.ready / 2 == 1 && self.status.ready % 2 == 1 && -self.status.ready == -3',
    'self.status.ready >= self.spec.replicas * 0.75',
    'self.spec.ratio * 2 == 1 && self.spec.whole == 1.0 && self.spec.whole != 1.5',
    '[1.0].map(x, x / 2)[0] == 0.5',
    'self.status.sizes == [1.0, 2.5, 3] && 3 in self.status.sizes && self.status.sizes.sum() == 6.5',
    "self.status.conditions[1] == {'status': 'True', 'type': 'Ready'}",
    "self.status.conditions[0] != self.status.conditions[1] && self.spec.name != 1 && self.spec != 'a'",
    "self.spec.constructor == 'c' && !has(self.status.constructor) && !('toString' in self.spec)",
    "self.status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')",
    "self.status.conditions.exists_one(c, c.status == 'True') && ![1, 1].exists_one(x, x == 1)",
    "self.status.conditions.map(c, c.status == 'True', c.type) == ['Ready']",
    "self.status.conditions.exists(c, c.reason == 'Denied')",
    "self.metadata.all(key, key == 'name') && size(self.metadata) == 1",
    '[1, 2].all(x, [3].all(y, [4].all(x, x > y)) && x < 3)',
    'cel.bind(n, cel.bind(m, 2, m * m), n + n) == 8 && cel.bind(unused, self.nothing, true)',
    'has(self.status.conditions[0].reason) && !has(self.nothing.at.all) && (has(self.spec))',
    'self.spec.none == null && !has(self.spec.none) && self.spec.?none.orValue(7) == 7',
    "self.?nothing.deeper.orValue('x') == 'x' && self.?spec.replicas.value() == 4",
    'self.status.sizes[?9].or(optional.of(1)).hasValue() && !optional.none().hasValue()',
    'self.?spec.?replicas == optional.of(4)',
    'self.nothing == 1 || true',
    '!(self.nothing == 1 && false)',
    "(self.spec.replicas > 3 ? 'many' : self.nothing) == 'many'",
    "self.spec.name.matches('^web-\\\\d$') && matches(self.spec.name, '(?i)WEB') && !'a'.matches('b')",
    'self.spec.name.matches(self.spec.pattern)',
    "self.spec.name.split('-').join('+').replace('+', '$&') == 'web$&1'",
    "now - timestamp(self.status.at) < duration('60s') && now - timestamp(self.status.at) > duration('59s')",
    "now + duration('1h') > now",
    "string(now) == '2030-01-01T12:00:00Z' && string(duration('1m')) == '60s' && now.getHours('Asia/Tokyo') == 21",
    'type(self.spec.replicas) == int && type(self.status.sizes) == list && type(self.spec) == map',
    'objects.filter(o, has(o.status.ready)).size() == 1',
  ])('passes: %s', (rule) => {
    expect(run(rule)).toMatchObject({ outcome: 'Pass', message: '', probe: 'p' });
    expect(run(`!(${rule})`).outcome).toBe('NotReady');
  });

  test.each([
    ['self.status.phase == "Running"', 'self.status.phase'],
    ['self.status.phase != "Failed"', 'self.status.phase'],
    ['self.nothing.deeper.still > 0', 'self.nothing.deeper.still'],
    ['self.status.a == self.status.b', 'self.status.a'],
    ['self.status.sizes[5] > 0', 'self.status.sizes[5]'],
    ['self.spec.name.first == 1', 'self.spec.name.first'],
    ['self.spec.none > 0', 'self.spec.none'],
    ['self.spec.none', 'self.spec.none'],
    ['self.spec.none.all(x, x)', 'self.spec.none'],
    ['timestamp(self.spec.none) < now', 'self.spec.none'],
    ['self.spec.none.matches("a")', 'self.spec.none'],
    ['self.status.conditions.all(c, c.reason != "")', 'c.reason'],
  ])('does not pass on an absent or null field, and names it: %s', (rule, name) => {
    for (const rest of [{}, { message: 'mine' }]) {
      expect(run(rule, rest)).toMatchObject({
        outcome: 'NotReady',
        message: expect.stringContaining(`${name} is absent`),
      });
    }
  });

  test.each([
    ['self.spec.name > 1', 'no such overload: string > int'],
    ['self.spec.replicas / 0 == 1', 'division by zero'],
    ['self.spec.name', 'self.spec.name is not a bool'],
    ['self.spec.name.all(x, true)', 'self.spec.name is not a list or a map'],
    ['self.nothing || self.spec.replicas', 'self.spec.replicas is not true or false'],
    ['timestamp(self.spec.name) < now', 'timestamp() requires'],
    ['"a".matches(self.spec.name + "(")', 'missing closing )'],
  ])('is Unknown when it errs: %s', (rule, message) => {
    expect(run(rule)).toMatchObject({
      outcome: 'Unknown',
      reason: 'ProbeError',
      message: expect.stringContaining(message),
    });
  });
});

describe('an invalid expression', () => {
  test.each([
    ['self.a ==', /^cel.rule at 1:10: Unexpected token/],
    ['has(self.a) &&\n  slef.a', /^cel.rule at 2:3: unknown variable slef/],
    ['has(self.a) && nope(1)', /^cel.rule at 1:16: .*nope/],
    ['self.a.nope()', /^cel.rule at 1:1: .*nope/],
    ['size(self.a)', /^cel.rule at 1:1: gives int, not bool/],
    ['has(self)', /^cel.rule at 1:5: has\(\) needs a field/],
    ["size(self.a) == '3'", /^cel.rule at 1:1: no such overload: int == string/],
    ["self.a.split(':')[1] == 3", /no such overload: string == int/],
    ["1 in ['a']", /no such overload: int in list of string/],
    ["['a'].all(x, x > 1)", /^cel.rule at 1:14: no such overload: string > int/],
    ['true && size(self.a)', /^cel.rule at 1:9: size\(self.a\) gives int, not bool/],
    ["self.a ? true : 'no'", /one branch gives bool and the other string/],
    ['now.seconds > 1', /now gives timestamp, not a list or a map/],
    ['self.a.all(x)', /all\(\) takes 2 or 3 arguments/],
    ['self.a.all(x.y, true)', /^cel.rule at 1:12: x.y is not a name/],
    ['self.a.all(x, x, true)', /the same name/],
    ['self.a = 1', /^cel.rule at 1:8: Unexpected character: =/],
    ["self.a == 'b", /^cel.rule at 1:11: Unterminated string/],
    ["self.a.matches('\\d')", /^cel.rule at 1:17: Invalid escape/],
    ['self.a == 9223372036854775808', /^cel.rule at 1:11: too large for an int/],
    ["self.a.findAll('(') == []", /^cel.rule at 1:16: .*missing closing/],
    ["quantity(self.a) == quantity('1GB')", /^cel.rule at 1:30: Invalid quantity: "1GB"/],
    ['now > 5', /no such overload/],
    ['self.a.matches("(")', /^cel.rule at 1:16: .*missing closing/],
    ['matches(self.a, "(?=a)")', /^cel.rule at 1:17: /],
    ['now - timestamp(self.a) < duration("7d")', /^cel.rule at 1:36: Invalid duration/],
    [`self.a == "${'é'.repeat(2100)}"`, /^cel.rule: 4212 bytes is over the limit of 4 KiB/],
  ])('is refused with its position: %#', (rule, error) => {
    expect(probeOf({ cel: { rule } }).error).toMatch(error);
    expect(run(rule)).toMatchObject({ outcome: 'Unknown', reason: 'InvalidProbe', probe: 'p' });
  });

  test('is named by its field', () => {
    expect(run('true', { failed: '1 +' }).message).toMatch(/^cel.failed at 1:4/);
    expect(run('true', { messageExpression: '1' }).message).toBe(
      'cel.messageExpression at 1:1: gives int, not string',
    );
  });
});

describe('failed', () => {
  test.each([
    ['true', 'self.status.ready == 3', 'Failed'],
    ['self.nothing', 'true', 'Failed'],
    ['false', 'false', 'NotReady'],
    ['true', 'self.nothing == 1', 'Pass'],
    ['true', 'self.spec.name > 1', 'Unknown'],
  ])('with the rule %s, %s gives %s', (rule, failed, outcome) => {
    expect(run(rule, { failed }).outcome).toBe(outcome);
  });
});

describe('the message', () => {
  test('gives the rule and the values that it read, by default', () => {
    expect(run('self.status.ready ==\n  self.spec.replicas').message).toBe(
      'expected self.status.ready == self.spec.replicas (self.status.ready is 3, self.spec.replicas is 4)',
    );
    expect(run('true', { failed: 'size(self.status.conditions) > 1' }).message).toBe(
      'failed because size(self.status.conditions) > 1 (self.status.conditions is [Ready=True, Synced=False (Denied)])',
    );
  });

  test('holds no running clock', () => {
    const probe = probeOf({ cel: { rule: 'now < timestamp(self.status.at)' } });
    const at = (now: number) => probe.run(widget(fields), { ...contextWith(), now: () => now });
    expect(at(NOW)).toMatchObject({ outcome: 'NotReady', message: at(NOW + 5000).message });
  });

  test.each([
    ["string(self.status.ready) + ' ready'", '3 ready'],
    ['self.nothing', 'fallback'],
    ['self.status.ready', 'fallback'],
    ["' '", 'fallback'],
    ["'a\\nb\\u001b'", 'a b\\u001b'],
  ])('from %s is %s', (messageExpression, message) => {
    expect(run('false', { messageExpression, message: 'fallback' }).message).toBe(message);
  });
});

test.each([
  ["self.kind == 'now' || has(self.objects)", []],
  ['[1].all(now, now == 1)', []],
  ['now > timestamp(0)', ['now']],
  ['size(objects) == 0', ['objects']],
  ['size(pods) == 0', ['pods']],
  ['[1].all(pods, pods == 1) && has(self.pods)', []],
])('%s asks its context for %j', (rule, expected) => {
  const asked: string[] = [];
  probeOf({ cel: { rule } }).run(widget(), {
    ...contextWith(),
    now: () => (asked.push('now'), NOW),
    objects: () => (asked.push('objects'), []),
    pods: () => (asked.push('pods'), []),
  });
  expect(asked).toEqual(expected);
});

describe('while pods cannot be read', () => {
  const blind = (cel: { rule: string }) =>
    probeOf({ cel }).run(widget(), { ...contextWith(), pods: () => undefined });

  test.each([
    { rule: 'pods.all(p, false)' },
    { rule: 'size(pods) > 0 || true' },
    { rule: 'true', failed: 'size(pods) > 0' },
  ])('%j is Unknown', (cel) => {
    expect(blind(cel)).toMatchObject({
      outcome: 'Unknown',
      reason: 'ObjectLookupFailure',
      message: expect.stringContaining('pods cannot be read'),
    });
  });

  test('a failure that needs them only for its message stands', () => {
    const cel = { rule: 'false', messageExpression: 'string(size(pods))', message: 'fallback' };
    expect(blind(cel)).toMatchObject({ outcome: 'NotReady', message: 'fallback' });
  });
});
