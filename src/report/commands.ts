import { groupKindOf, groupOf, type ObjectRef } from '../api/object.js';
import { shellWord } from '../api/text.js';
import type { Cause } from '../api/types.js';
import type { Explanation, Problem } from './explanation.js';

/** The flags that chose the cluster. A suggested command repeats them, or it might look at another. */
export interface ClusterFlags {
  kubeconfig?: string;
  context?: string;
}

/** Groups whose kinds kubectl resolves to themselves, whatever CRDs are installed. */
const UNAMBIGUOUS_GROUPS = ['', 'apps', 'batch'];

export function kubectl(args: string[], { kubeconfig, context }: ClusterFlags): string {
  const flags = [kubeconfig && `--kubeconfig=${kubeconfig}`, context && `--context=${context}`];
  return ['kubectl', ...args, ...flags.flatMap((flag) => flag || [])].map(shellWord).join(' ');
}

/** As `kind/name`, so that a name which starts with a dash is not read as a flag. */
function addressOf(object: ObjectRef): string {
  const kind = UNAMBIGUOUS_GROUPS.includes(groupOf(object.apiVersion)) ? object.kind : groupKindOf(object);
  return `${kind.toLowerCase()}/${object.name}`;
}

function podCommands(object: ObjectRef, { object: pod, count, container, reason }: Cause): string[][] {
  if (pod?.kind !== 'Pod') return [];
  if (count) return [['get', 'pods', '-o', 'wide']];
  const describe = object.kind === 'Pod' ? [] : [['describe', `pod/${pod.name}`]];
  if (!container || (container.exitCode === undefined && reason !== 'CrashLoop')) return describe;
  const previous = container.restarts === undefined ? [] : ['--previous'];
  return [...describe, ['logs', `pod/${pod.name}`, `--container=${container.name}`, ...previous]];
}

function objectCommands(object: ObjectRef, { causes: [cause] = [] }: Problem): string[][] {
  const scope = object.namespace ? ['-n', object.namespace] : [];
  const commands = [['describe', addressOf(object)], ...(cause ? podCommands(object, cause) : [])];
  return commands.map((command) => [...command, ...scope]);
}

/** Read-only commands that look into the worst problem. */
export function commandsFor(
  { name, problems: [worst], install }: Explanation,
  cluster: ClusterFlags,
): string[] {
  const commands = worst?.object ? objectCommands(worst.object, worst) : [];
  if (install?.failed || (worst && !worst.object)) commands.push(['describe', `bundledeployment/${name}`]);
  return commands.map((args) => kubectl(args, cluster));
}
