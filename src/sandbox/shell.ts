import { mkdir, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { shellWord } from '../api/text.js';
import type { Cluster } from './cluster.js';
import { packagePath } from './package.js';
import { startChild } from './process.js';

export interface Shell {
  /** Runs one command line in the package's folder, and gives both of its streams as one. One at a time. */
  run(command: string): Promise<{ ok: boolean; output: string }>;
  /** The line that gives another shell the same cluster and the same programs. */
  exportLine: string;
}

/** A shell in which `kubectl`, `kubectl bd` and `bundle-health` reach the local cluster and no other. */
export async function openShell({ directory, kubeconfig, programs }: Cluster): Promise<Shell> {
  const bin = join(directory, 'bin');
  const shim = `#!/bin/sh\nexec ${shellWord(process.execPath)} ${shellWord(packagePath('dist/cli/main.js'))} "$@"\n`;
  await mkdir(bin);
  await symlink(programs.kubectl, join(bin, 'kubectl'));
  for (const name of ['kubectl-bd', 'bundle-health']) await writeFile(join(bin, name), shim, { mode: 0o755 });
  await writeFile(join(bin, 'kubectl_complete-bd'), '#!/bin/sh\nexec kubectl-bd __complete "$@"\n', {
    mode: 0o755,
  });
  const options = {
    cwd: packagePath(''),
    env: { PATH: bin, HOME: directory, KUBECONFIG: kubeconfig },
    logFile: join(directory, 'command.log'),
  };
  return {
    exportLine: `export KUBECONFIG=${shellWord(kubeconfig)} PATH=${shellWord(bin)}:"$PATH"`,
    async run(command) {
      const child = await startChild('/bin/sh', ['-c', command], options);
      const { code } = await child.exited;
      return { ok: code === 0, output: child.logs().trimEnd() };
    },
  };
}

/** Throws at the first command that fails. */
export async function runAll(shell: Shell, commands: string[]): Promise<void> {
  for (const command of commands) {
    const { ok, output } = await shell.run(command);
    if (!ok) throw new Error(`"${command}" failed: ${output}`);
  }
}
