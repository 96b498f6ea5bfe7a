import { join } from 'node:path';
import { API_VERSION } from '../../src/api/names.js';
import { writeKubeconfig } from '../../src/sandbox/identities.js';
import type { TestCluster } from './cluster.js';
import type { ControllerProcess } from './controller.js';

export async function kubeconfigOf(cluster: TestCluster, account: string, namespace = 'default') {
  const token = await cluster.kubectl('create', 'token', account, '-n', namespace);
  return writeKubeconfig(
    join(cluster.directory, `${namespace}.${account}.kubeconfig`),
    cluster,
    token.trim(),
  );
}

export async function metricsOf({ metricsUrl }: Pick<ControllerProcess, 'metricsUrl'>) {
  return (await fetch(`${metricsUrl}/metrics`)).text();
}

export async function leads(controller: ControllerProcess) {
  return /^bundle_health_leader 1$/m.test(await metricsOf(controller));
}

export function bundleOf(name: string, spec: object) {
  return { apiVersion: API_VERSION, kind: 'BundleDeployment', metadata: { name }, spec };
}

/** Applies a bundle that observes one ConfigMap. The returned function sets its verdict and waits to see it. */
export async function switchedBundle(cluster: TestCluster, name: string) {
  const ref = { apiVersion: 'v1', kind: 'ConfigMap' };
  const set = (state: string) => cluster.apply({ ...ref, metadata: { name }, data: { state } });
  await set('Healthy');
  await cluster.apply(
    bundleOf(name, {
      observe: { objects: [{ ...ref, namespace: 'default', name }] },
      health: { probes: [{ name: 'switch', cel: { rule: 'true', failed: 'self.data.state == "Broken"' } }] },
    }),
  );
  return async (state: 'Healthy' | 'Broken') => {
    await set(state);
    await cluster.until(name, (status) => status.health?.state === state);
  };
}
