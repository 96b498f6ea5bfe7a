import type { Command, Option } from 'commander';
import { BUNDLE_DEPLOYMENTS, INCIDENTS } from '../../api/names.js';
import type { KubeObject } from '../../api/object.js';
import { atMost } from '../../kube/backoff.js';
import { findLogin, type LoginOptions } from '../../kube/kubeconfig.js';
import { list } from '../../kube/list.js';
import { NAMESPACE_RESOURCE, type Resource } from '../../kube/resource.js';
import { withTransport } from '../connect.js';

const NAMED_BY: Partial<Record<string, Resource>> = {
  explain: BUNDLE_DEPLOYMENTS,
  wait: BUNDLE_DEPLOYMENTS,
  ui: BUNDLE_DEPLOYMENTS,
  silence: BUNDLE_DEPLOYMENTS,
  unsilence: BUNDLE_DEPLOYMENTS,
  incidents: INCIDENTS,
};
const PATIENCE_MS = 2000;

async function namesOf(resource: Resource, flags: LoginOptions): Promise<string[]> {
  const names: string[] = [];
  const visit = ({ metadata }: KubeObject): number => names.push(metadata.name);
  // The limit covers a credential plugin too, which closing stops.
  await withTransport(flags, (transport) =>
    atMost(transport.clock, PATIENCE_MS, list(transport, { resource, metadataOnly: true }, visit)),
  );
  return names;
}

/** Undefined if a file is wanted. */
async function valuesOf(option: Option, flags: LoginOptions): Promise<readonly string[] | undefined> {
  if (/<(file|path)>/.test(option.flags)) return undefined;
  if (/namespace$/.test(option.name())) return namesOf(NAMESPACE_RESOURCE, flags);
  return (option.name() === 'context' ? findLogin(flags).contexts : option.argChoices) ?? [];
}

async function candidatesFor(
  program: Command,
  words: string[],
  word: string,
): Promise<readonly string[] | undefined> {
  const [name, ...rest] = words;
  if (name === undefined) return program.commands.map((each) => each.name());
  const command = program.commands.find((each) => each.name() === name);
  if (!command) return [];
  const last = rest.at(-1) ?? '';
  const option = command.options.find(
    ({ required, long, short }) => required && [long, short].includes(last),
  );
  // The flags so far say which cluster to ask.
  const { operands } = command
    .configureOutput({ writeErr: () => undefined })
    .parseOptions(option ? rest.slice(0, -1) : rest);
  if (option) return valuesOf(option, command.opts());
  if (word.startsWith('-'))
    return command.options.flatMap(({ long, hidden }) => (long && !hidden ? long : []));
  if (operands.length > 0 && !command.registeredArguments[0]?.variadic) return [];
  const resource = NAMED_BY[name];
  if (resource) return namesOf(resource, command.opts());
  return name === 'check' ? undefined : (command.registeredArguments[0]?.argChoices ?? []);
}

/** `typed` are the words after the program's name. The last is the one to complete, and may be empty. */
export async function complete(program: Command, typed: readonly string[]): Promise<void> {
  // Bash splits `--flag=value` into three words, and the others do not.
  const [, flag = '', word = ''] = /^(--[^=]+=|=)?(.*)$/s.exec(typed.at(-1) ?? '') ?? [];
  const words = [...typed.slice(0, -1), flag.slice(0, -1)].filter((each) => each && each !== '=');
  const candidates = await candidatesFor(program, words, word).catch(() => []);
  const lines = (candidates ?? [])
    .filter((each) => each.startsWith(word))
    .map((each) => flag.replace(/^=/, '') + each);
  console.log([...lines, candidates ? ':4' : ':0'].join('\n'));
}
