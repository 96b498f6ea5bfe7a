import { Option, type Command } from 'commander';
import { addClusterFlags } from './cluster-flags.js';
import { duration, namespaceName, repeatable } from './parsers.js';
import type { WaitOptions } from './wait/run.js';

export function addWaitCommand(program: Command): void {
  addClusterFlags(program.command('wait'))
    .description(
      'Wait until a deployment is healthy, or say at once why it is not. It judges the live objects itself',
    )
    .argument('[name]', 'a BundleDeployment')
    .option('--helm-release <name>', 'a Helm release')
    .option(
      '-f, --filename <file>',
      'the objects in these manifests, or - for standard input (repeatable)',
      repeatable,
    )
    .option(
      '-n, --namespace <name>',
      "of the release, or of objects that name none (default: the context's)",
      namespaceName,
    )
    .addOption(
      new Option('--timeout <duration>', 'how long to wait')
        .argParser(duration)
        .default(duration('10m'), '10m'),
    )
    .addOption(
      new Option('--stable-for <duration>', 'how long it must pass without a break')
        .argParser(duration)
        .default(0, '0s'),
    )
    .option('--strict', 'Impaired fails too')
    .option(
      '--probes <file>',
      'also require these: a ProbeSet, a BundleDeployment or a list of probes (repeatable)',
      repeatable,
    )
    .addHelpText(
      'after',
      `
Examples:
  helm upgrade --install shop ./shop -n shop && kubectl bd wait --helm-release shop -n shop --stable-for 30s
  kubectl apply -f shop.yaml && kubectl bd wait -f shop.yaml

Exits with 0 for Healthy or Impaired, 1 for Broken or a failed install or upgrade, 2 for bad usage or input,
and 3 if it cannot tell or the time runs out.`,
    )
    .action(async (name: string | undefined, options: WaitOptions) => {
      const { runWait } = await import('./wait/run.js');
      process.exitCode = await runWait(
        name?.replace(/^(bds?|bundledeployments?)(\.[\w.]+)?\//i, ''),
        options,
      );
    });
}
