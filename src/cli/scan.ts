import { Option, type Command } from 'commander';
import { addClusterFlags } from './cluster-flags.js';
import { duration, labelSelector, namespaceName, repeatable } from './parsers.js';
import type { ScanOptions } from './scan/run.js';

export function addScanCommand(program: Command): void {
  addClusterFlags(program.command('scan'))
    .description(
      'Find and judge every application in a cluster, once. It only reads, and needs nothing installed',
    )
    .option(
      '-n, --namespace <name>',
      "one namespace (default: the context's if it names one, or else all)",
      namespaceName,
    )
    .addOption(new Option('-A, --all-namespaces', 'every namespace').conflicts('namespace'))
    .option(
      '-l, --selector <labels>',
      'only applications that have these labels, on an object or on their namespace',
      labelSelector,
    )
    .option(
      '--probes <file>',
      'also try these: a ProbeSet, a BundleDeployment or a list of probes (repeatable)',
      repeatable,
    )
    .option(
      '--progress-deadline <duration>',
      'Progressing this long is Broken; 0s: never (default: 10m)',
      duration,
    )
    .addOption(
      new Option('-o, --output <format>', 'how to print; wide cuts nothing short')
        .choices(['text', 'wide', 'json'])
        .default('text'),
    )
    .addHelpText(
      'after',
      `
Examples:
  kubectl bd scan -A
  kubectl bd scan -n shop --probes probes.yaml

Exits with 0 for Healthy or Impaired, 1 for Broken, 2 for bad usage or input, and 3 otherwise.`,
    )
    .action(async (options: ScanOptions) => {
      const { runScan } = await import('./scan/run.js');
      process.exitCode = await runScan(options);
    });
}
