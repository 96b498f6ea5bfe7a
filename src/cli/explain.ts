import { Option, type Command } from 'commander';
import { DEFAULT_NAMESPACE } from '../api/names.js';
import type { ExplainOptions } from './explain/run.js';

export function addExplainCommand(program: Command): void {
  program
    .command('explain')
    .description('Show why a bundle has its verdict, or list the bundles that need attention')
    .argument('[name]', 'a BundleDeployment')
    .option('--kubeconfig <file>', 'the kubeconfig (default: as kubectl finds it)')
    .option('--context <name>', 'the context in the kubeconfig')
    .option('-n, --namespace <name>', "where the controller's Lease is", DEFAULT_NAMESPACE)
    .option('-w, --watch', 'print again at each change, until interrupted')
    .addOption(new Option('-o, --output <format>', 'how to print').choices(['text', 'json']).default('text'))
    .addHelpText(
      'after',
      `
Examples:
  kubectl bd explain
  kubectl bd explain shop --watch
  kubectl bd explain shop -o json

Exits with 0 for Healthy or Impaired, 1 for Broken, 2 for bad usage or an unknown name, and 3 otherwise.`,
    )
    .action(async (name: string | undefined, options: ExplainOptions) => {
      const { runExplain } = await import('./explain/run.js');
      process.exitCode = await runExplain(
        name?.replace(/^(bds?|bundledeployments?)(\.[\w.]+)?\//i, ''),
        options,
      );
    });
}
