import { freePort } from '../../src/sandbox/startup.js';
import type { TestCluster } from './cluster.js';
import { startController } from './controller.js';
import { answerOf } from './manager.js';
import { kubeconfigOf } from './operations.js';

export const SYSTEM = 'bundle-health-system';

/**
 * Does for the applied Deployment what a kubelet would: runs its arguments as its ServiceAccount, and offers its
 * probes. Each port that the arguments bind is moved to a free one on loopback, as if the pod had its own address.
 */
export async function runPod(cluster: TestCluster) {
  const { spec } = (await cluster.get('deployment', 'bundle-health', SYSTEM)).spec.template;
  const [container] = spec.containers;
  const [command, ...args] = container.args as string[];
  if (command !== 'run') throw new Error(`the container runs ${command}`);
  const moved = new Map<number, number>();
  for (const [index, arg] of args.entries()) {
    const [, flag, port] = /^(--.*-bind-address)=:(\d+)$/.exec(arg) ?? [];
    if (!flag) continue;
    moved.set(Number(port), await freePort());
    args[index] = `${flag}=127.0.0.1:${moved.get(Number(port))}`;
  }
  const portOf = (name: string) => {
    const port = moved.get(container.ports.find((each: any) => each.name === name)?.containerPort);
    if (!port) throw new Error(`no argument binds the port named ${name}`);
    return port;
  };
  const kubeconfig = await kubeconfigOf(cluster, spec.serviceAccountName, SYSTEM);
  const controller = await startController(cluster, { args, kubeconfig });
  const probes = [container.startupProbe, container.livenessProbe, container.readinessProbe];
  return {
    logs: () => controller.logs(),
    stop: () => controller.stop(),
    probe: () =>
      Promise.all(
        probes.map(({ httpGet }) => answerOf(`http://127.0.0.1:${portOf(httpGet.port)}${httpGet.path}`)),
      ),
    /** Where a Service's traffic would arrive. */
    portBehind: async (service: string) =>
      portOf((await cluster.get('service', service, SYSTEM)).spec.ports[0].targetPort),
  };
}
