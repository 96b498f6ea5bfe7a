import { groupKindOf, groupOf, type ObjectRef } from '../../api/object.js';
import { shellWord } from '../../api/text.js';
import type { Explanation, Problem } from './explanation.js';

/** The flags that chose the cluster. A suggested command repeats them, or it might look at another. */
export interface Target {
  kubeconfig?: string;
  context?: string;
}

/** Groups whose kinds kubectl resolves to themselves, whatever CRDs are installed. */
const UNAMBIGUOUS_GROUPS = ['', 'apps', 'batch'];

export function kubectl(args: string[], { kubeconfig, context }: Target): string {
  const flags = [kubeconfig && `--kubeconfig=${kubeconfig}`, context && `--context=${context}`];
  return ['kubectl', ...args, ...flags.flatMap((flag) => flag || [])].map(shellWord).join(' ');
}

/** A cause is a list, joined by semicolons, of what is wrong with one pod or several. */
export function partsOf(cause = ''): string[] {
  return cause.split(/; (?=pod \S+ is |\d+ pods are |and \d+ more pods?$)/).filter(Boolean);
}

/** As `kind/name`, so that a name which starts with a dash is not read as a flag. */
function addressOf(object: ObjectRef): string {
  const kind = UNAMBIGUOUS_GROUPS.includes(groupOf(object.apiVersion)) ? object.kind : groupKindOf(object);
  return `${kind.toLowerCase()}/${object.name}`;
}

function podCommands(object: ObjectRef, cause: string): string[][] {
  const pod = /^pod (\S+) is /.exec(cause)?.[1];
  if (!pod) return /^\d+ pods are /.test(cause) ? [['get', 'pods', '-o', 'wide']] : [];
  const describe = object.kind === 'Pod' ? [] : [['describe', `pod/${pod}`]];
  const [, how, container] = / is (in CrashLoopBackOff|down): (?:init )?container (\S+) /.exec(cause) ?? [];
  if (!container) return describe;
  return [
    ...describe,
    ['logs', `pod/${pod}`, `--container=${container}`, ...(how === 'down' ? [] : ['--previous'])],
  ];
}

function objectCommands(object: ObjectRef, { cause }: Problem): string[][] {
  const scope = object.namespace ? ['-n', object.namespace] : [];
  const commands = [['describe', addressOf(object)], ...podCommands(object, partsOf(cause)[0] ?? '')];
  return commands.map((command) => [...command, ...scope]);
}

/** Read-only commands that look into the worst problem. */
export function commandsFor({ name, problems: [worst], install }: Explanation, target: Target): string[] {
  const commands = worst?.object ? objectCommands(worst.object, worst) : [];
  if (install?.failed || (worst && !worst.object)) commands.push(['describe', `bundledeployment/${name}`]);
  return commands.map((args) => kubectl(args, target));
}
