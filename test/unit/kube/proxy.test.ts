import { expect, test } from 'vitest';
import { proxyFor } from '../../../src/kube/proxy.js';

const PROXY = 'http://proxy.invalid:3128/';

test.for([
  ['https://a.invalid', { HTTPS_PROXY: PROXY }, PROXY],
  ['https://a.invalid', { https_proxy: PROXY }, PROXY],
  ['https://a.invalid', { HTTPS_PROXY: '', https_proxy: PROXY }, PROXY],
  ['https://a.invalid', { HTTPS_PROXY: PROXY, https_proxy: 'other.invalid' }, PROXY],
  ['https://a.invalid', { HTTPS_PROXY: 'proxy.invalid:3128' }, PROXY],
  ['https://a.invalid', { HTTPS_PROXY: 'socks5://proxy.invalid:1080' }, 'socks5://proxy.invalid:1080'],
  ['https://a.invalid', { HTTPS_PROXY: PROXY, no_proxy: 'a.invalid' }, undefined],
  ['https://a.invalid', { HTTP_PROXY: PROXY, ALL_PROXY: PROXY }, undefined],
  ['http://a.invalid', { HTTP_PROXY: PROXY }, PROXY],
  ['http://a.invalid', { HTTPS_PROXY: PROXY }, undefined],
  ['https://localhost:6443', { HTTPS_PROXY: PROXY }, undefined],
  ['https://127.8.0.1', { HTTPS_PROXY: PROXY }, undefined],
  ['https://[::1]', { HTTPS_PROXY: PROXY }, undefined],
  ['https://[::ffff:127.0.0.1]', { HTTPS_PROXY: PROXY }, undefined],
] as const)('%s with %j goes through %s', ([url, env, expected]) => {
  expect(proxyFor(new URL(url), env)?.href).toBe(expected);
});

test.for([
  ['*', 'a.invalid', true],
  ['', 'a.invalid', false],
  [' , ,:443,.', 'a.invalid.', false],
  ['b.invalid, A.Invalid ', 'a.invalid', true],
  ['a.invalid', 'api.a.invalid', true],
  ['a.invalid', 'data.invalid', false],
  ['.a.invalid', 'api.a.invalid', true],
  ['.a.invalid', 'a.invalid', false],
  ['*.a.invalid', 'api.a.invalid', true],
  ['*.a.invalid', 'a.invalid', false],
  ['a.invalid:443', 'a.invalid', true],
  ['a.invalid:443', 'a.invalid:6443', false],
  ['bücher.invalid', 'xn--bcher-kva.invalid', true],
  ['192.0.2.1', '192.0.2.1:6443', true],
  ['192.0.2.1:443', '192.0.2.1:6443', false],
  ['2.1', '192.0.2.1', false],
  ['192.0.2.0/25', '192.0.2.127', true],
  ['192.0.2.0/25', '192.0.2.128', false],
  ['192.0.2.9/24', '192.0.2.1', true],
  ['192.0.2.0/33', '192.0.2.0', false],
  ['0.0.0.0/0', 'a.invalid', false],
  ['::/0', '192.0.2.1', false],
  ['2001:db8::/32', '[2001:db8::1]', true],
  ['2001:DB8:0::1', '[2001:db8::1]', true],
  ['[2001:db8::1]:443', '[2001:db8::1]', true],
  ['[2001:db8::1]:443', '[2001:db8::1]:6443', false],
] as const)('NO_PROXY="%s" exempts %s: %s', ([NO_PROXY, host, exempt]) => {
  expect(proxyFor(new URL(`https://${host}`), { HTTPS_PROXY: PROXY, NO_PROXY }) === undefined).toBe(exempt);
});

test('a proxy that is no URL is named, but not quoted', () => {
  expect(() => proxyFor(new URL('https://a.invalid'), { HTTPS_PROXY: 'me:hunter2@:port' })).toThrow(
    /^HTTPS_PROXY is not a valid URL$/,
  );
});
