import { execFile, type ExecFileOptions } from 'node:child_process';
import { promisify } from 'node:util';

/** Resolves to the standard output. Rejects with the command line and both streams. */
export async function run(program: string, args: string[], options: ExecFileOptions = {}): Promise<string> {
  try {
    const settings = { maxBuffer: 2 ** 28, ...options, encoding: 'utf8' } as const;
    return (await promisify(execFile)(program, args, settings)).stdout;
  } catch (error) {
    const { message, stdout = '' } = error as Error & { stdout?: string };
    throw new Error(message + stdout);
  }
}

/** Runs `ip` once for each line of arguments. */
export async function ip(...lines: string[]): Promise<void> {
  for (const line of lines) await run('ip', line.split(' '));
}

/** Says how long a step of the set-up took. */
export async function timed<T>(step: string, work: Promise<T>): Promise<T> {
  const start = performance.now();
  const result = await work;
  console.error(`${step} (${Math.round((performance.now() - start) / 1000)}s)`);
  return result;
}
