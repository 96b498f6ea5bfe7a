import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import type { Duplex } from 'node:stream';
import { run } from './run.js';

/** The host's id for root inside. It owns nothing on the host, so the kernel refuses it every host-wide change. */
const HOST_ID = 1_500_000;
const ID_COUNT = 65_536;

/** Flags for `unshare`. When the first process in these namespaces ends, the kernel ends all the others. */
export const OWN_PROCESSES = ['--mount', '--uts', '--ipc', '--pid', '--mount-proc', '--fork', '--kill-child'];

/**
 * Runs a command as root of a new user namespace, with its own mounts, process ids and an empty network. The home
 * folder is given to that user. Resolves to the exit code. Nothing inside outlives this process.
 */
export async function runIsolated(
  command: string[],
  { home, cwd, env }: { home: string; cwd: string; env: NodeJS.ProcessEnv },
): Promise<number> {
  await run('chown', ['-hR', `${HOST_ID}:${HOST_ID}`, home]);
  // Ids can be mapped only once the namespace exists, and nothing may run in it until they are. So the shell in it
  // reports on descriptor 3, then waits there for our answer.
  const awaitIds = ['sh', '-c', 'echo >&3 && read -r _ <&3 && exec "$@" 3>&-', 'sh'];
  const endWithUs = ['setpriv', '--pdeathsig=KILL'];
  // A shell stays as process 1, to reap orphans.
  const init = ['sh', '-c', '"$@"; exit', 'sh'];
  const args = [
    '--user',
    ...awaitIds,
    ...endWithUs,
    'unshare',
    '--net',
    ...OWN_PROCESSES,
    ...init,
    ...command,
  ];
  const child = spawn('unshare', args, {
    uid: HOST_ID,
    gid: HOST_ID,
    cwd,
    env: { ...env, HOME: home },
    stdio: ['ignore', 'inherit', 'inherit', 'pipe'],
  });
  const exited = once(child, 'exit');
  const channel = child.stdio[3] as Duplex;
  const reported = await Promise.race([once(channel, 'data').then(() => true), exited.then(() => false)]);
  if (!reported) throw new Error('this system does not let an unprivileged user create a user namespace');
  try {
    for (const map of ['uid_map', 'gid_map']) {
      await writeFile(`/proc/${child.pid}/${map}`, `0 ${HOST_ID} ${ID_COUNT}\n`);
    }
    channel.write('\n');
  } finally {
    channel.end();
  }
  const [code] = await exited;
  return code ?? 1;
}
