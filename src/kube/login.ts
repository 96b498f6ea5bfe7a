import { readFileSync } from 'node:fs';
import type { OutgoingHttpHeaders } from 'node:http';
import type { RequestOptions } from 'node:https';
import { resolve } from 'node:path';
import type { KubeConfig } from '@kubernetes/client-node';
import { stringAt } from '../api/json.js';
import type { Login } from './transport.js';

/** A `cluster` or `user` of a kubeconfig, and the directory that its relative paths start from. */
export interface Entry {
  settings: Record<string, unknown>;
  directory: string;
}

function fileAt({ settings, directory }: Entry, key: string): Buffer | undefined {
  const [data, path] = [stringAt(settings, `${key}-data`), stringAt(settings, key)];
  if (data) return Buffer.from(data, 'base64');
  return path ? readFileSync(resolve(directory, path)) : undefined;
}

function plainCredentials(cluster: Entry, user: Entry): RequestOptions {
  const token = fileAt(user, 'tokenFile')?.toString().trim() ?? stringAt(user.settings, 'token');
  const impersonated = stringAt(user.settings, 'as');
  const groups = user.settings['as-groups'];
  return {
    ca: fileAt(cluster, 'certificate-authority'),
    cert: fileAt(user, 'client-certificate'),
    key: fileAt(user, 'client-key'),
    ...(cluster.settings['insecure-skip-tls-verify'] === true && { rejectUnauthorized: false }),
    servername: stringAt(cluster.settings, 'tls-server-name'),
    headers: {
      ...(token && { Authorization: `Bearer ${token}` }),
      ...(impersonated && { 'Impersonate-User': impersonated }),
      ...(Array.isArray(groups) && { 'Impersonate-Group': groups.map(String) }),
    },
  };
}

async function libraryConfig(cluster: Entry, user: Entry): Promise<KubeConfig> {
  const { KubeConfig } = await import('@kubernetes/client-node/dist/config.js');
  const config = new KubeConfig();
  const name = 'chosen';
  config.loadFromString(
    JSON.stringify({
      apiVersion: 'v1',
      clusters: [{ name, cluster: cluster.settings }],
      users: [{ name, user: user.settings }],
      contexts: [{ name, context: { cluster: name, user: name } }],
      'current-context': name,
    }),
  );
  const { exec } = config.users[0] as { exec?: { command?: string } };
  if (exec?.command?.includes('/')) exec.command = resolve(user.directory, exec.command);
  config.clusters = config.clusters.map((each) => ({
    ...each,
    caFile: each.caFile && resolve(cluster.directory, each.caFile),
  }));
  config.makePathsAbsolute(user.directory);
  return config;
}

/**
 * Tokens and certificates are read here. Plugins, passwords and proxies are left to client-node, which is loaded
 * only then, since it adds 55 MiB to the process.
 */
export function loginFor(cluster: Entry, user: Entry): Login {
  const proxied = Boolean(cluster.settings['proxy-url']);
  const needsLibrary = proxied || ['exec', 'auth-provider', 'username'].some((key) => user.settings[key]);
  let config: Promise<KubeConfig> | undefined;
  return {
    server: stringAt(cluster.settings, 'server') ?? '',
    async credentials(): Promise<RequestOptions> {
      const plain = plainCredentials(cluster, user);
      if (!needsLibrary) return plain;
      const options: RequestOptions = {};
      await (await (config ??= libraryConfig(cluster, user))).applyToHTTPSOptions(options);
      // Its agent cannot keep connections alive, so it is only worth having for a proxy.
      if (!proxied) delete options.agent;
      return {
        ...options,
        headers: { ...(options.headers as OutgoingHttpHeaders), ...(plain.headers as OutgoingHttpHeaders) },
      };
    },
  };
}
