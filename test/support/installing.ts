import { beforeAll } from 'vitest';
import { inlineBundle, installStateIs } from './bundles.js';
import { useCluster } from './cluster.js';
import { startController } from './controller.js';

export const succeeded = installStateIs('InstallationSucceeded');
export const keep = { annotations: { 'helm.sh/resource-policy': 'keep' } };

/** A whole cluster with a controller on it, for one file. */
export function useInstaller() {
  const cluster = useCluster();
  beforeAll(async () => (await startController(cluster)).ready());

  async function install(name: string, objects: object[], spec: object = {}) {
    await cluster.apply(inlineBundle(name, objects, spec));
    return cluster.until(name, succeeded);
  }

  const uidOf = async (kind: string, name: string, where: string) =>
    (await cluster.get(kind, name, where))?.metadata.uid;
  const ownersOf = async (kind: string, name: string, where: string) =>
    ((await cluster.get(kind, name, where)).metadata.ownerReferences ?? []).map((each: any) => each.name);

  return { cluster, install, uidOf, ownersOf };
}
