import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { Transport } from '../kube/transport.js';

/** All are cluster administrators. Each has a name of its own so that an audit log tells them apart. */
const USERS = ['admin', 'bundle-health', 'kubelet', 'kube-controller-manager', 'kube-scheduler'] as const;

export type User = (typeof USERS)[number];

export interface Identities {
  tokens: Record<User, string>;
  tokenFile: string;
  /** Signs and verifies ServiceAccount tokens. */
  signingKeyFile: string;
}

export interface Endpoint {
  server: string;
  caPath: string;
}

export async function createIdentities(directory: string): Promise<Identities> {
  const entries = USERS.map((user) => [user, randomBytes(24).toString('hex')] as const);
  const tokenFile = join(directory, 'tokens.csv');
  const signingKeyFile = join(directory, 'service-accounts.key');
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const rows = entries.map(([user, token]) => `${token},${user},${user},system:masters\n`);
  await writeFile(tokenFile, rows.join(''), { mode: 0o600 });
  await writeFile(signingKeyFile, privateKey.export({ type: 'sec1', format: 'pem' }), { mode: 0o600 });
  return { tokens: Object.fromEntries(entries) as Record<User, string>, tokenFile, signingKeyFile };
}

export async function writeKubeconfig(
  path: string,
  { server, caPath }: Endpoint,
  token: string,
): Promise<string> {
  const name = 'sandbox';
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name, cluster: { server, 'certificate-authority': caPath } }],
    users: [{ name, user: { token } }],
    contexts: [{ name, context: { cluster: name, user: name } }],
    'current-context': name,
  };
  await writeFile(path, stringify(config), { mode: 0o600 });
  return path;
}

export function connect({ server, caPath }: Endpoint, token: string): Transport {
  return new Transport({
    server,
    credentials: async () => ({ ca: await readFile(caPath), headers: { Authorization: `Bearer ${token}` } }),
  });
}
