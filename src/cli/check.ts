import { InvalidArgumentError, Option, type Command } from 'commander';
import type { CheckOptions } from './check/run.js';
import { duration, repeatable } from './parsers.js';

function time(text: string): number {
  const parsed = /^\d{4}-\d\d-\d\d([T ].*(Z|[+-]\d\d:?\d\d))?$/i.test(text) ? Date.parse(text) : NaN;
  if (Number.isNaN(parsed))
    throw new InvalidArgumentError('Write it as 2030-01-31T12:00:00Z, with a time zone.');
  return parsed;
}

export function addCheckCommand(program: Command): void {
  program
    .command('check')
    .description('Judge objects in files, with no cluster')
    .argument('<file...>', 'YAML or JSON files, directories, or - for standard input')
    .option('--probes <file>', 'a ProbeSet, a BundleDeployment or a list of probes (repeatable)', repeatable)
    .option(
      '--progress-deadline <duration>',
      'Progressing this long is Broken; 0s: never (default: 10m)',
      duration,
    )
    .option('--now <time>', 'judge as of this time, such as 2030-01-31T12:00:00Z', time)
    .addOption(
      new Option('-o, --output <format>', 'how to print the verdicts')
        .choices(['text', 'json'])
        .default('text'),
    )
    .addHelpText(
      'after',
      `
Examples:
  kubectl get deployments,pods -n shop -o yaml | bundle-health check -
  bundle-health check --probes probes.yaml -o json snapshot/

Exits with 0 for Healthy or Impaired, 1 for Broken, 2 for bad usage or input, and 3 otherwise.`,
    )
    .action(async (files: string[], options: CheckOptions) => {
      const { runCheck } = await import('./check/run.js');
      process.exitCode = await runCheck(files, options);
    });
}
