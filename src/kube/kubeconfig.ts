import { existsSync, readFileSync } from 'node:fs';
import type { OutgoingHttpHeaders } from 'node:http';
import type { RequestOptions } from 'node:https';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { parse } from 'yaml';
import { recordsAt, stringAt } from '../api/json.js';
import { messageOf } from '../api/text.js';
import type { Login } from './transport.js';

const POD_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

export interface LoginOptions {
  kubeconfig?: string;
  context?: string;
}

function kubeconfigFiles(explicit: string | undefined): string[] {
  if (explicit) return [explicit];
  const listed = process.env.KUBECONFIG?.split(delimiter).filter(Boolean) ?? [];
  return (listed.length > 0 ? listed : [join(homedir(), '.kube', 'config')]).filter((file) =>
    existsSync(file),
  );
}

/** Merges as kubectl does: the first file to define a name, or the current context, wins. */
function load(files: string[]): KubeConfig {
  const merged = new KubeConfig();
  for (const file of files) {
    const config = new KubeConfig();
    try {
      config.loadFromFile(file);
    } catch (error) {
      // A YAML error goes on to quote the file, which holds credentials.
      throw new Error(`cannot read the kubeconfig ${file}: ${messageOf(error).split('\n')[0]}`);
    }
    merged.clusters.push(...config.clusters);
    merged.users.push(...config.users);
    merged.contexts.push(...config.contexts);
    merged.currentContext ||= config.currentContext;
  }
  return merged;
}

/** client-node drops `tokenFile` while parsing. */
function tokenFileOf(files: string[], user: string | undefined): string | undefined {
  for (const file of files) {
    const entry = recordsAt(parse(readFileSync(file, 'utf8')), 'users').find(({ name }) => name === user);
    const path = stringAt(entry, 'user', 'tokenFile');
    if (entry) return path && resolve(dirname(file), path);
  }
  return undefined;
}

function loginWith(config: KubeConfig, tokenFile: string | undefined): Login {
  const cluster = config.getCurrentCluster();
  if (!cluster) {
    const known = config.contexts.map(({ name }) => name).join(', ') || 'none';
    const problem = config.currentContext
      ? `no usable context "${config.currentContext}"`
      : 'no current context';
    throw new Error(`the kubeconfig has ${problem}; pass --context (it has: ${known})`);
  }
  return {
    server: cluster.server,
    async credentials(): Promise<RequestOptions> {
      const options: RequestOptions = {};
      await config.applyToHTTPSOptions(options);
      const token = tokenFile && readFileSync(tokenFile, 'utf8').trim();
      if (token)
        options.headers = { ...(options.headers as OutgoingHttpHeaders), Authorization: `Bearer ${token}` };
      // Its agent cannot keep connections alive, so it is only worth having for a proxy.
      if (!cluster.proxyUrl) delete options.agent;
      return options;
    },
  };
}

/** Finds the cluster as kubectl would, or else the one that this pod runs in. */
export function findLogin({ kubeconfig, context }: LoginOptions): Login {
  const files = kubeconfigFiles(kubeconfig);
  if (files.length > 0) {
    const config = load(files);
    if (context) config.setCurrentContext(context);
    return loginWith(config, tokenFileOf(files, config.getCurrentUser()?.name));
  }
  if (process.env.KUBERNETES_SERVICE_HOST && existsSync(`${POD_ACCOUNT}/token`)) {
    const config = new KubeConfig();
    config.loadFromCluster();
    return loginWith(config, `${POD_ACCOUNT}/token`);
  }
  throw new Error(
    'no cluster is configured: pass --kubeconfig or set KUBECONFIG, or run "bundle-health demo" for a local one',
  );
}

/** The namespace of the pod that this process runs in, if it runs in one. */
export function podNamespace(): string | undefined {
  const file = `${POD_ACCOUNT}/namespace`;
  return existsSync(file) ? readFileSync(file, 'utf8').trim() : undefined;
}
