import { BUNDLE_DEPLOYMENTS, SHARD_LABEL } from '../../src/api/names.js';
import { MERGE_PATCH, METADATA_ONLY, pathOf } from '../../src/kube/resource.js';
import { pause } from '../../src/kube/backoff.js';
import { spawnController } from '../../src/sandbox/controller.js';
import { report, settle, type Bench } from './bench.js';
import { inParallel } from './fleet.js';
import type { Rig } from './rig.js';

const SHARDS = ['one', 'two'];

/** Of `rig.controller`. */
async function reportHoldings(rig: Rig, what: string) {
  const bundles = await rig.metric('bundle_health_info');
  const objects = await rig.metric('bundle_health_watch_objects');
  report(what, `${bundles} bundles, ${objects} objects, ${rig.mebibytes('VmRSS').toFixed(0)} MiB resident`);
}

/** What each of two shards holds after its start, beside one process that has just started on the same bundles. */
export async function shards({ rig, bundles }: Bench) {
  const shardOf = new Map(bundles.map((name, index) => [name, SHARDS[index % SHARDS.length]]));
  const untilLeading = async () => {
    while ((await rig.metric('bundle_health_info')) === 0) await pause(100);
  };
  await rig.controller.stop();
  await inParallel(bundles, (name) =>
    rig.cluster.transport.json({
      method: 'PATCH',
      path: pathOf(BUNDLE_DEPLOYMENTS, { name }),
      headers: { ...MERGE_PATCH, ...METADATA_ONLY },
      body: { metadata: { labels: { [SHARD_LABEL]: shardOf.get(name) } } },
    }),
  );

  const running = new Map<string, Rig['controller']>();
  try {
    // Together, or the first would find the other's bundles unhandled.
    await Promise.all(
      SHARDS.map(async (shard) => {
        const args = [`--shard-selector=${SHARD_LABEL}=${shard}`];
        running.set(shard, await spawnController(rig.cluster, { args }));
      }),
    );
    for (const controller of running.values()) {
      await (rig.controller = controller).ready();
      await untilLeading();
    }
    await settle(rig);
    for (const shard of SHARDS) {
      rig.controller = running.get(shard)!;
      await reportHoldings(rig, `shard ${shard} of two`);
    }
  } finally {
    await Promise.all([...running.values()].map((controller) => controller.stop()));
  }
  await rig.startController();
  await untilLeading();
  await settle(rig);
  await reportHoldings(rig, 'one process with the same bundles');
}
