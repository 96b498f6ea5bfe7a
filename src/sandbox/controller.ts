import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { Cluster } from './cluster.js';
import { packagePath } from './package.js';
import { startChild, type Child } from './process.js';
import { freePort, untilUp } from './startup.js';

export interface ControllerOptions {
  /** More flags for `bundle-health run`. */
  args?: string[];
  /** Default: the cluster's `controllerKubeconfig`. */
  kubeconfig?: string;
  env?: NodeJS.ProcessEnv;
}

export interface ControllerProcess extends Child {
  /** Origins, with no path. */
  healthUrl: string;
  metricsUrl: string;
  /** Waits until /readyz passes. */
  ready(): Promise<void>;
}

/** Starts `bundle-health run` against a local cluster, listening on loopback. */
export async function spawnController(
  cluster: Pick<Cluster, 'directory' | 'controllerKubeconfig'>,
  { args = [], kubeconfig = cluster.controllerKubeconfig, env }: ControllerOptions = {},
): Promise<ControllerProcess> {
  const [health, metrics] = (await Promise.all([freePort(), freePort()])).map((port) => `127.0.0.1:${port}`);
  const child = await startChild(
    process.execPath,
    [
      packagePath('dist/cli/main.js'),
      'run',
      `--kubeconfig=${kubeconfig}`,
      `--health-probe-bind-address=${health}`,
      `--metrics-bind-address=${metrics}`,
      ...args,
    ],
    {
      logFile: join(cluster.directory, `bundle-health-${randomUUID().slice(0, 8)}.log`),
      env: { PATH: process.env.PATH, HOME: cluster.directory, ...env },
    },
  );
  const healthUrl = `http://${health}`;
  const isReady = async (): Promise<boolean> =>
    (await fetch(`${healthUrl}/readyz`, { signal: AbortSignal.timeout(5000) })).ok;
  return {
    ...child,
    healthUrl,
    metricsUrl: `http://${metrics}`,
    ready: () => untilUp('bundle-health', child, isReady),
  };
}
