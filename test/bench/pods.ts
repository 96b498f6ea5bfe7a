import { randomBytes, randomUUID } from 'node:crypto';
import { pause } from '../../src/kube/backoff.js';
import { podTemplate } from '../support/deployment.js';
import { report, settle, type Bench } from './bench.js';
import { putInEtcd } from './etcd.js';
import { inParallel, NAMESPACE } from './fleet.js';

const NAMESPACES = 100;
const SECONDS = 30;
const BATCH = 20;

/** A pod of about 10 KB that belongs to no bundle. One in a hundred is in the bundles' namespace. */
function stranger(index: number): [string, object] {
  const [name, namespace] = [
    `stranger-${index}`,
    index % NAMESPACES ? `other-${index % NAMESPACES}` : NAMESPACE,
  ];
  const { metadata, spec } = podTemplate(`stranger-${index % 500}`);
  const env = Array.from({ length: 120 }, (_, i) => ({
    name: `SETTING_${i}`,
    value: randomBytes(26).toString('hex'),
  }));
  const pod = {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { ...metadata, name, namespace, uid: randomUUID() },
    spec: { containers: [{ ...spec.containers[0], env }] },
    status: { phase: 'Running' },
  };
  return [`/registry/pods/${namespace}/${name}`, pod];
}

/** One workload fails in a cluster with ever more pods, of which one in two hundred changes each second. */
export async function manyPods({ rig, bundles }: Bench) {
  const { fleet, cluster } = rig;
  const name = bundles[0]!;
  const put = (from: number, count: number) =>
    putInEtcd(
      cluster.etcdUrl,
      Array.from({ length: count }, (_, i) => stranger(from + i)),
    );
  await fleet.strandPod(name);
  let pods = 0;
  for (const wanted of [0, 2000, 20_000]) {
    const starts = Array.from({ length: (wanted - pods) / BATCH }, (_, i) => pods + i * BATCH);
    await inParallel(starts, (from) => put(from, BATCH), 2);
    pods = wanted;
    await rig.controller.stop();
    await rig.startController();
    await settle(rig);

    const [started, cpu] = [performance.now(), rig.cpuSeconds()];
    await fleet.flip([name], false);
    const explained = (await fleet.untilExplained(name)) - started;
    for (let second = 0; second < SECONDS; second++)
      await Promise.all([pause(1000), pods > 0 && put((second * pods) / 200, pods / 200)]);
    const spent = rig.cpuSeconds() - cpu;
    report(
      `one workload fails among ${pods} other pods`,
      `${explained.toFixed(0)} ms until its cause, ${spent.toFixed(2)} s of CPU in ${SECONDS} s, ${(await rig.liveHeapMebibytes()).toFixed(1)} MiB of live heap, peak ${rig.mebibytes('VmHWM').toFixed(0)} MiB`,
    );
    await fleet.flip([name], true);
  }
}
