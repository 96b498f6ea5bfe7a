import { dirname, join } from 'node:path';
import { lastLines, startChild } from '../process.js';

export const CONDA_TOOLS = ['micromamba', 'mamba', 'conda'];

/** Names conda-forge alone, whatever channels the user has configured. */
export function condaArguments(prefix: string, packages: string[]): string[] {
  return [
    'create',
    '--yes',
    '--prefix',
    prefix,
    '--override-channels',
    '--channel',
    'conda-forge',
    ...packages,
  ];
}

export async function condaInstall(
  tool: string,
  prefix: string,
  packages: string[],
  env: NodeJS.ProcessEnv,
): Promise<void> {
  const logFile = join(dirname(prefix), 'install.log');
  const child = await startChild(tool, condaArguments(prefix, packages), { logFile, env });
  const { code, signal } = await child.exited;
  if (code !== 0) throw new Error(lastLines(child) || `it ended with ${code ?? signal}`);
}
