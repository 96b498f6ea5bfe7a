import { RE2JS } from 're2js';
import { field, isRecord, parseJson, stringAt } from '../../api/json.js';
import type { KubeObject } from '../../api/object.js';
import { compareText } from '../../api/text.js';
import { loginInSecret, secretText } from '../credentials.js';
import { basic } from '../request.js';
import { isWithin } from '../tree.js';
import { canonicalHost } from './reference.js';

/** A pull Secret's logins for one repository. */
export interface Keyring {
  /** From a Secret with `username` and `password`, which names no host. */
  anyHost?: string;
  loginFor(host: string): string | undefined;
}

/** Splits a key such as `https://index.docker.io/v1/`, `*.example.com` or `quay.io/team`. */
function scopeOf(key: string): { host: string; path: string } {
  const [host = '', ...path] = key.replace(/^https?:\/\//, '').split('/');
  return { host: canonicalHost(host), path: path.join('/').replace(/^v[12](\/|$)|\/$/g, '') };
}

/** As for a kubelet, `*` stands for any part of one label, and never for a port. */
function matchesHost(glob: string, host: string): boolean {
  const parts = glob.split('*').map((part) => RE2JS.quote(part));
  return RE2JS.matches(parts.join('[^.:]*'), canonicalHost(host));
}

function loginInEntry(entry: unknown): string | undefined {
  const password = stringAt(entry, 'password');
  if (password) return basic(stringAt(entry, 'username') ?? '', password);
  const auth = stringAt(entry, 'auth');
  return auth && `Basic ${Buffer.from(auth, 'base64').toString('base64')}`;
}

function dockerLogins(secret: KubeObject): unknown {
  const current = secretText(secret, '.dockerconfigjson');
  return current ? field(parseJson(current), 'auths') : parseJson(secretText(secret, '.dockercfg') ?? '');
}

/** As for a kubelet, a key's path need only start the repository's name, and the most specific key wins. */
export function keyringOf(secret: KubeObject, repository: string): Keyring {
  const anyHost = loginInSecret(secret);
  if (anyHost) return { anyHost, loginFor: () => undefined };

  const logins = dockerLogins(secret);
  if (!isRecord(logins)) {
    const { name } = secret.metadata;
    throw new Error(`Secret ${name} needs a valid .dockerconfigjson, or the keys username and password`);
  }
  const entries = Object.entries(logins)
    .map(([key, entry]) => ({ ...scopeOf(key), login: loginInEntry(entry) }))
    .filter(({ path, login }) => login && repository.startsWith(path))
    // Reverse order puts a name before a glob and a longer path before a shorter one. `team` is a poor fit for `teammate`.
    .sort(
      (a, b) =>
        Number(isWithin(repository, b.path)) - Number(isWithin(repository, a.path)) ||
        compareText(`${b.host}/${b.path}`, `${a.host}/${a.path}`),
    );
  return { loginFor: (host) => entries.find((entry) => matchesHost(entry.host, host))?.login };
}
