import { field, isRecord, parseJson, stringAt } from '../../api/json.js';
import type { KubeObject } from '../../api/object.js';
import { basic, loginInSecret, secretText } from '../credentials.js';
import { isWithin } from '../tree.js';
import { canonicalHost } from './reference.js';

/** Whether a key such as `https://index.docker.io/v1/`, `*.example.com` or `quay.io/team` covers an image. */
function covers(key: string, host: string, repository: string): boolean {
  const [keyHost = '', ...path] = key
    .replace(/^https?:\/\//, '')
    .replace(/(\/v[12])?\/?$/, '')
    .split('/');
  const wanted = canonicalHost(keyHost).split('.');
  const labels = canonicalHost(host).split('.');
  return (
    wanted.length === labels.length &&
    wanted.every((label, index) => label === '*' || label === labels[index]) &&
    isWithin(repository, path.join('/'))
  );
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

/** The login for the first of the hosts that the Secret has one for. The longest key wins, as for a kubelet. */
export function loginInPullSecret(secret: KubeObject, hosts: string[], repository: string): string {
  const plain = loginInSecret(secret);
  if (plain) return plain;

  const { name } = secret.metadata;
  const logins = dockerLogins(secret);
  if (!isRecord(logins)) {
    throw new Error(`Secret ${name} needs a valid .dockerconfigjson, or the keys username and password`);
  }
  const keys = Object.keys(logins).sort((a, b) => b.length - a.length);
  const login = hosts
    .flatMap((host) => keys.filter((key) => covers(key, host, repository)))
    .map((key) => loginInEntry(logins[key]))
    .find(Boolean);
  if (!login) throw new Error(`Secret ${name} has no credentials for ${hosts.join(' or ')}`);
  return login;
}
