import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { parse } from 'yaml';
import { field, isRecord, recordsAt, stringAt } from '../api/json.js';
import { messageOf } from '../api/text.js';
import { loginFor, type Entry } from './login.js';
import type { Login } from './transport.js';

const POD_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

export interface LoginOptions {
  kubeconfig?: string;
  context?: string;
}

interface File {
  path: string;
  content: unknown;
}

function pathsOf(explicit: string | undefined): string[] {
  if (explicit) return [explicit];
  const listed = process.env.KUBECONFIG?.split(delimiter).filter(Boolean) ?? [];
  return (listed.length > 0 ? listed : [join(homedir(), '.kube', 'config')]).filter((path) =>
    existsSync(path),
  );
}

function read(path: string): File {
  try {
    return { path, content: parse(readFileSync(path, 'utf8'), { logLevel: 'error' }) };
  } catch (error) {
    // A YAML error may quote the file, which holds credentials.
    const line = field(error, 'linePos');
    const problem = Array.isArray(line)
      ? `it is not valid YAML at line ${String(field(line[0], 'line'))}`
      : messageOf(error);
    throw new Error(`cannot read the kubeconfig ${path}: ${problem}`);
  }
}

/** As for kubectl, the first file to define a name wins. */
function entryOf(
  files: File[],
  type: 'cluster' | 'user' | 'context',
  name: string | undefined,
): Entry | undefined {
  for (const { path, content } of files) {
    const found = recordsAt(content, `${type}s`).find((each) => each.name === name);
    if (found) return { settings: isRecord(found[type]) ? found[type] : {}, directory: dirname(path) };
  }
  return undefined;
}

function fromFiles(files: File[], chosen: string | undefined): Login {
  const name = chosen ?? files.map(({ content }) => stringAt(content, 'current-context')).find(Boolean);
  const context = entryOf(files, 'context', name)?.settings;
  const cluster = entryOf(files, 'cluster', stringAt(context, 'cluster'));
  if (!context || !cluster) {
    const known = files.flatMap(({ content }) =>
      recordsAt(content, 'contexts').map((each) => stringAt(each, 'name')),
    );
    const problem = name ? `no usable context "${name}"` : 'no current context';
    throw new Error(`the kubeconfig has ${problem}; pass --context (it has: ${known.join(', ') || 'none'})`);
  }
  return loginFor(
    cluster,
    entryOf(files, 'user', stringAt(context, 'user')) ?? { settings: {}, directory: '.' },
  );
}

/** Finds the cluster as kubectl would, or else the one that this pod runs in. */
export function findLogin({ kubeconfig, context }: LoginOptions): Login {
  const paths = pathsOf(kubeconfig);
  if (paths.length > 0) return fromFiles(paths.map(read), context);

  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port = '443' } = process.env;
  if (!host || !existsSync(`${POD_ACCOUNT}/token`)) {
    throw new Error(
      'no cluster is configured: pass --kubeconfig or set KUBECONFIG, or run "bundle-health demo" for a local one',
    );
  }
  const server = `https://${host.includes(':') ? `[${host}]` : host}:${port}`;
  return loginFor(
    { settings: { server, 'certificate-authority': 'ca.crt' }, directory: POD_ACCOUNT },
    { settings: { tokenFile: 'token' }, directory: POD_ACCOUNT },
  );
}

/** The namespace of the pod that this process runs in, if it runs in one. */
export function podNamespace(): string | undefined {
  const file = `${POD_ACCOUNT}/namespace`;
  return existsSync(file) ? readFileSync(file, 'utf8').trim() : undefined;
}
