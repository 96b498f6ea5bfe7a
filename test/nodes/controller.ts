import { readdirSync, readFileSync } from 'node:fs';
import type { RealCluster } from './cluster.js';

const NAMESPACE = 'bundle-health-system';

/** The name of the pod that holds the Lease, or '' if none does. */
export async function leaderPod(cluster: RealCluster): Promise<string> {
  const holder = await cluster.kubectl('get', 'leases', '-n', NAMESPACE, '-o', 'jsonpath={..holderIdentity}');
  return holder.split('_')[0];
}

/** Our process id namespace contains those of the nodes and their containers, and nothing of the host. */
function processesOf(pod: string): number[] {
  const runsInPod = (pid: string) => {
    try {
      return readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0').includes(`HOSTNAME=${pod}`);
    } catch {
      return false;
    }
  };
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name) && runsInPod(name))
    .map(Number);
}

/** Kills a controller's pod with no chance to give up its Lease. */
export async function killPod(cluster: RealCluster, pod: string): Promise<void> {
  const pids = processesOf(pod);
  if (pids.length === 0) throw new Error(`${pod} has no process`);
  for (const pid of pids) process.kill(pid, 'SIGKILL');
  await cluster.kubectl('delete', 'pod', pod, '-n', NAMESPACE, '--force');
}

/** Replaces every replica, so that nothing that the controller held in memory is left. */
export async function restartController(cluster: RealCluster): Promise<void> {
  await cluster.kubectl('delete', 'pods', '--all', '-n', NAMESPACE);
  await cluster.kubectl('rollout', 'status', 'deployment/bundle-health', '-n', NAMESPACE, '--timeout=180s');
}
