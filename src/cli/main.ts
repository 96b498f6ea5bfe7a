#!/usr/bin/env node
import { Command } from 'commander';

const program = new Command('bundle-health');
program
  .command('crds')
  .description('Print the CustomResourceDefinitions')
  .action(async () => {
    const { crdsYaml } = await import('../api/crds.js');
    process.stdout.write(crdsYaml());
  });
await program.parseAsync();
