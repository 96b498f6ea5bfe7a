import { Gauge, Registry } from 'prom-client';
import { canonicalSelector } from '../../api/shard.js';
import type { ShardState } from '../../controllers/controller.js';

/** The series that only a sharded controller has, in Prometheus's text format. */
export async function shardSeries(
  { shard, overlap, unhandled }: ShardState,
  leading: boolean,
): Promise<string> {
  const registry = new Registry();
  const gauge = (name: string, help: string, ...labelNames: string[]): Gauge =>
    new Gauge({ name: `bundle_health_${name}`, help, labelNames, registers: [registry] });
  const { lease, selector } = shard;
  const info = gauge('shard_info', "This replica's shard. Always 1.", 'lease', 'selector');
  info.set({ lease, selector: canonicalSelector(selector) }, 1);
  gauge('shard_overlap', 'Bundles that are left to another shard that selects them too.', 'lease').set(
    { lease },
    overlap,
  );
  const orphans = gauge('unhandled', 'The bundles that no running shard selects. Always 1.', 'name');
  if (leading) for (const name of unhandled) orphans.set({ name }, 1);
  return `\n${await registry.metrics()}`;
}
