import { Option, type Command } from 'commander';
import { addClusterFlags } from './cluster-flags.js';
import type { DiscoverOptions } from './discover/run.js';
import { namespaceName, repeatable } from './parsers.js';

export function addDiscoverCommand(program: Command): void {
  addClusterFlags(program.command('discover'))
    .description('Print the BundleDeployments that discovery would make, or one for rendered manifests')
    .option(
      '-n, --namespace <name>',
      'one namespace; with -f, the one for objects that name none',
      namespaceName,
    )
    .addOption(new Option('-A, --all-namespaces', 'every namespace').conflicts(['namespace', 'filename']))
    .option(
      '-f, --filename <file>',
      'observe the objects in these manifests, or - for standard input (repeatable)',
      repeatable,
    )
    .option('--name <name>', "with -f, the BundleDeployment's name")
    .addHelpText(
      'after',
      `
Examples:
  kubectl bd discover -A | kubectl apply -f -
  kustomize build shop | kubectl bd discover -f - --name shop -n shop`,
    )
    .action(async (options: DiscoverOptions) => {
      const { runDiscover } = await import('./discover/run.js');
      process.exitCode = await runDiscover(options);
    });
}
