import type { Command } from 'commander';
import { repeatable } from './parsers.js';

/** kubectl's flags for choosing a cluster and an identity. Their values are `LoginOptions`. */
export function addClusterFlags(command: Command): Command {
  return command
    .option('--kubeconfig <file>', 'the kubeconfig (default: as kubectl finds it)')
    .option('--context <name>', 'the context in the kubeconfig')
    .option('--as <user>', 'a user or service account to impersonate')
    .option('--as-group <group>', 'a group to impersonate (repeatable)', repeatable);
}
