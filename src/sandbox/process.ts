import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import type { Socket } from 'node:net';

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
}

export interface Child {
  pid: number;
  exited: Promise<Exit>;
  running: () => boolean;
  /** Everything that it has written to either stream. */
  logs: () => string;
  /** Signals it and waits for it to end. */
  stop: (signal?: NodeJS.Signals) => Promise<Exit>;
}

export interface Scratch {
  path: string;
  /** Lets the directory outlive this process. */
  keep(): void;
  remove(): Promise<void>;
}

/** How to end each child and remove each directory that is still there, oldest first. */
const leftovers = new Set<() => Promise<unknown>>();

/**
 * Runs a shell command when this process ends, unless the returned function is called first. A shell waits on a
 * pipe that only this process holds, so it works after SIGKILL too, and being detached it does not hear Ctrl-C.
 */
function afterOurEnd(command: string, argument: string): () => void {
  const shell = spawn('/bin/sh', ['-c', `read -r _ || { ${command}; }`, 'sh', argument], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
    env: { PATH: '/usr/bin:/bin' },
  });
  shell.unref();
  (shell.stdin as Socket).unref().on('error', () => undefined);
  return () => void shell.stdin.end('\n');
}

/** Starts a program that cannot outlive this process. It leads its own process group, so Ctrl-C reaches only us. */
export async function startChild(
  program: string,
  args: string[],
  { logFile, env, cwd }: { logFile: string; env?: NodeJS.ProcessEnv; cwd?: string },
): Promise<Child> {
  const log = openSync(logFile, 'w');
  const child = spawn(program, args, { detached: true, stdio: ['ignore', log, log], env, cwd });
  closeSync(log);
  const { pid } = child;
  if (pid === undefined) throw (await once(child, 'error'))[0];
  const cancel = afterOurEnd('kill -s KILL -- "-$1"', String(pid));
  const exited = new Promise<Exit>((resolve) => {
    child.once('exit', (code, signal) => {
      cancel();
      leftovers.delete(kill);
      resolve({ code, signal });
    });
  });
  const kill = (): Promise<Exit> => {
    process.kill(-pid, 'SIGKILL');
    return exited;
  };
  leftovers.add(kill);
  return {
    pid,
    exited,
    running: () => child.exitCode === null && child.signalCode === null,
    logs: () => readFileSync(logFile, 'utf8'),
    stop(signal = 'SIGTERM') {
      child.kill(signal);
      return exited;
    },
  };
}

/** Makes a private directory that is removed however this process ends. */
export async function scratchDirectory(prefix: string): Promise<Scratch> {
  const path = await mkdtemp(prefix);
  // The pause lets the programs that write there die first.
  const cancel = afterOurEnd('sleep 1; rm -rf -- "$1"', path);
  const keep = (): void => {
    leftovers.delete(remove);
    cancel();
  };
  const remove = async (): Promise<void> => {
    await rm(path, { recursive: true, force: true, maxRetries: 3 });
    keep();
  };
  leftovers.add(remove);
  return { path, keep, remove };
}

/** Kills every child and removes every scratch directory now, whatever they were in the middle of. */
export async function clearLeftovers(): Promise<void> {
  while (leftovers.size > 0) await [...leftovers].at(-1)?.();
}

export function lastLines(child: Child): string {
  return child.logs().trimEnd().split('\n').slice(-8).join('\n');
}
