import type { Command } from 'commander';
import type { DemoOptions } from './demo/run.js';

export function addDemoCommand(program: Command): void {
  program
    .command('demo')
    .description(
      'Start a local cluster with the controller on it, and watch a drained bundle break and recover',
    )
    .option('--exit', 'end after the story, as it does when the output is not a terminal')
    .option(
      '--bin-dir <folder>',
      'a folder with etcd, kubectl and the kube-* programs (or BUNDLE_HEALTH_BIN_DIR)',
    )
    .addHelpText(
      'after',
      `
Examples:
  bundle-health demo          tell the story, then keep the cluster and its web view up until Ctrl-C
  bundle-health demo --exit   end with 0 only if the story held`,
    )
    .action(async (options: DemoOptions) => {
      // Should the output's reader leave early, the story has not held.
      process.exitCode = 1;
      const { runDemo } = await import('./demo/run.js');
      // An interrupted install or start-up may still have work pending.
      process.exit(await runDemo(options));
    });
}
