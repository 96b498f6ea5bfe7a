import type { KubeObject } from '../../src/api/object.js';
import type { Admin } from './admin.js';
import { deployment, deploymentStatus } from './deployment.js';

/** For a cluster with no Deployment controller: creates a Deployment in `default` whose one pod is available. */
export async function servingDeployment(admin: Admin, name: string, labels: Record<string, string> = {}) {
  const object = await admin.apply({ ...deployment(name), metadata: { name, namespace: 'default', labels } });
  return setAvailable(admin, object, 1);
}

export function setAvailable(admin: Admin, object: KubeObject, available: number) {
  return admin.patch(object, { status: deploymentStatus({ available }) }, '/status');
}
