import { BlockList, isIP } from 'node:net';
import { domainToASCII } from 'node:url';

const SCHEMES: Record<string, { variable: string; port: string }> = {
  'http:': { variable: 'HTTP_PROXY', port: '80' },
  'https:': { variable: 'HTTPS_PROXY', port: '443' },
};

const LOOPBACK = ['127.0.0.0/8', '::1/128'];

function setting(env: NodeJS.ProcessEnv, name: string): string {
  return env[name] || env[name.toLowerCase()] || '';
}

const withoutBrackets = (host: string): string => host.replace(/^\[(.*)\]$/, '$1');
const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIP(address) === 6 ? 'ipv6' : 'ipv4');

/** `range` is a CIDR or a single address. A host name is in no range, since it is never looked up. */
function inRange(host: string, range: string): boolean {
  const [, network = '', prefix] = /^([^/]+)(?:\/(\d+))?$/.exec(range) ?? [];
  const width = isIP(network) === 6 ? 128 : 32;
  const bits = Number(prefix ?? width);
  if (!isIP(host) || !isIP(network) || bits > width) return false;
  // BlockList would count every IPv4 address as part of ::/0.
  if (isIP(host) === 4 && width === 128 && bits < 96) return false;
  const list = new BlockList();
  list.addSubnet(network, bits, familyOf(network));
  return list.check(host, familyOf(host));
}

export function isLoopback(url: URL): boolean {
  const host = withoutBrackets(url.hostname);
  return host === 'localhost' || LOOPBACK.some((range) => inRange(host, range));
}

/** Whether one entry of NO_PROXY covers a host and port. */
function exempts(entry: string, host: string, port: string): boolean {
  if (entry === '*') return true;
  const [, name = entry, onlyPort] = /^(\[.*\]|[^:]*):(\d*)$/.exec(entry) ?? [];
  if (onlyPort && onlyPort !== port) return false;
  if (isIP(host)) return inRange(host, withoutBrackets(name));
  // "example.com" covers that name and its subdomains; ".example.com" and "*.example.com" only the subdomains.
  const bare = name.replace(/^\*?\./, '');
  const domain = domainToASCII(bare);
  return domain !== '' && (host.endsWith(`.${domain}`) || (host === domain && bare === name));
}

/**
 * The proxy that a Go program such as kubectl would use for a URL, from HTTPS_PROXY, HTTP_PROXY and NO_PROXY or
 * their lower-case forms. Loopback is never proxied, and a proxy with no scheme is an HTTP proxy.
 */
export function proxyFor(url: URL, env: NodeJS.ProcessEnv = process.env): URL | undefined {
  const scheme = SCHEMES[url.protocol];
  const proxy = scheme && setting(env, scheme.variable);
  if (!proxy || isLoopback(url)) return undefined;

  const host = withoutBrackets(url.hostname);
  const entries = setting(env, 'NO_PROXY').toLowerCase().split(',');
  if (entries.some((entry) => exempts(entry.trim(), host, url.port || scheme.port))) return undefined;

  const address = proxy.includes('://') ? proxy : `http://${proxy}`;
  // The value is not quoted, since it may hold a password.
  if (!URL.canParse(address)) throw new Error(`${scheme.variable} is not a valid URL`);
  return new URL(address);
}
