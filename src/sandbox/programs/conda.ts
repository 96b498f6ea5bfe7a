import { join } from 'node:path';
import { lastLines, startChild } from '../process.js';

export const CONDA_TOOLS = ['micromamba', 'mamba', 'conda'];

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

/** Installs packages from conda-forge alone, whatever channels the user has configured. */
export async function condaInstall(
  tool: string,
  packages: string[],
  prefix: string,
  env: NodeJS.ProcessEnv,
): Promise<void> {
  const child = await startChild(tool, condaArguments(prefix, packages), {
    logFile: join(prefix, '..', 'install.log'),
    env,
  });
  if ((await child.exited).code !== 0) throw new Error(lastLines(child));
}
