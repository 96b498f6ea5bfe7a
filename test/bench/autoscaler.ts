import { pause } from '../../src/kube/backoff.js';
import { MERGE_PATCH } from '../../src/kube/resource.js';
import { autoscalerOf, configMap } from '../support/bundles.js';
import { deployment, deploymentStatus } from '../support/deployment.js';
import { report, settle, type Bench } from './bench.js';
import { DEPLOYMENTS, names, NAMESPACE, specOf, SUCCEEDED } from './fleet.js';

const NAME = 'autoscaled';
const SECONDS = 150;

/** A Deployment in a bundle of 300 objects is resized every 3 s, and new pods take a second to become available. */
export async function autoscaler({ rig }: Bench) {
  const { fleet, cluster } = rig;
  const patch = (path: string, body: object) =>
    cluster.transport.json({ method: 'PATCH', path, headers: MERGE_PATCH, body });
  const objects = [deployment(NAME), autoscalerOf(NAME), ...names(NAME, 298).map((name) => configMap(name))];
  await fleet.create(NAME, specOf(NAME, { type: 'inline', inline: { objects } }));
  await fleet.until(NAME, 'Progressing');
  await patch(`/apis/autoscaling/v2/namespaces/${NAMESPACE}/horizontalpodautoscalers/${NAME}/status`, {
    status: { currentReplicas: 1, desiredReplicas: 1 },
  });
  await fleet.setAvailable(NAME, true);
  await fleet.until(NAME, SUCCEEDED);
  await settle(rig);

  const patched = await rig.patchesFromNow();
  const end = performance.now() + SECONDS * 1000;
  let [generation, had] = [1, 1];
  while (performance.now() < end) {
    const desired = [2, 4, 7, 5, 3, 1][(generation++ - 1) % 6]!;
    await patch(`${DEPLOYMENTS}/${NAME}/scale`, { spec: { replicas: desired } });
    for (const available of [Math.min(had, desired), desired]) {
      await patch(`${DEPLOYMENTS}/${NAME}/status`, {
        status: deploymentStatus({ generation, desired, available }),
      });
      await pause(1000);
    }
    had = desired;
    await pause(1000);
  }
  const { count, bytes } = await patched();
  report(
    `an autoscaler resizes ${generation - 1} times in ${SECONDS} s`,
    `${count} writes, of ${(bytes / count).toFixed(0)} bytes each`,
  );
  await fleet.remove(NAME);
}
