import { readFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { field, recordsAt, stringAt } from '../../api/json.js';
import type { Selection } from './files.js';

const V1 = 'client.authentication.k8s.io/v1';
const V1BETA1 = 'client.authentication.k8s.io/v1beta1';
const CLUSTER_EXTENSION = 'client.authentication.k8s.io/exec';
const INTERACTIVE_MODES = ['Never', 'IfAvailable', 'Always'];

/** A user's `exec`: how to run a credential plugin. */
export interface ExecConfig {
  apiVersion: string;
  command: string;
  args: string[];
  env: Record<string, string>;
  interactiveMode: string;
  installHint?: string;
  /** What the plugin is told about the cluster, given `provideClusterInfo`. */
  cluster?: object;
}

/** client-go's `Cluster` of an ExecCredential, which leaves out what is empty. */
function clusterInfo({ cluster, rawCluster }: Selection): object {
  const extension = recordsAt(rawCluster, 'extensions').find(({ name }) => name === CLUSTER_EXTENSION);
  return {
    server: stringAt(rawCluster, 'server'),
    'tls-server-name': cluster.tlsServerName || undefined,
    'insecure-skip-tls-verify': cluster.skipTLSVerify || undefined,
    'certificate-authority-data':
      cluster.caData || (cluster.caFile ? readFileSync(cluster.caFile, 'base64') : undefined),
    'proxy-url': cluster.proxyUrl || undefined,
    'disable-compression': field(rawCluster, 'disable-compression') || undefined,
    config: extension?.extension ?? null,
  };
}

export function execConfigOf(selection: Selection): ExecConfig {
  const exec: unknown = selection.user.exec;
  const unusable = (problem: string): Error =>
    new Error(`the kubeconfig is unusable: the credential plugin of "${selection.user.name}" ${problem}`);

  const command = stringAt(exec, 'command');
  if (!command) throw unusable('has no command');
  const apiVersion = stringAt(exec, 'apiVersion') || V1BETA1;
  if (apiVersion !== V1 && apiVersion !== V1BETA1) {
    throw unusable(`has the apiVersion ${apiVersion}, but must have ${V1} or ${V1BETA1}`);
  }
  const interactiveMode = stringAt(exec, 'interactiveMode') || 'IfAvailable';
  if (!INTERACTIVE_MODES.includes(interactiveMode)) {
    throw unusable(`has an interactiveMode that is none of ${INTERACTIVE_MODES.join(', ')}`);
  }
  const args = field(exec, 'args');
  return {
    apiVersion,
    // A bare name is looked up on PATH, and a path starts from the kubeconfig's folder.
    command: basename(command) === command ? command : resolve(selection.userDirectory, command),
    args: Array.isArray(args) ? args.map(String) : [],
    env: Object.fromEntries(
      recordsAt(exec, 'env').map(({ name, value }) => [String(name), String((value ?? '') as string)]),
    ),
    interactiveMode,
    installHint: stringAt(exec, 'installHint'),
    cluster: field(exec, 'provideClusterInfo') === true ? clusterInfo(selection) : undefined,
  };
}
