import PQueue from 'p-queue';
import type { KubeObject } from '../../api/object.js';
import { atMost } from '../../kube/backoff.js';
import { Lanes } from '../../kube/lanes.js';
import { CONFIG_MAPS, pathOf, SECRETS } from '../../kube/resource.js';
import type { RestMapper } from '../../kube/rest-mapper.js';
import type { Transport } from '../../kube/transport.js';
import { createThreads, readHelmRecord, type HelmRecord } from './record.js';

const PARALLEL_READS = 8;
const LONGEST_HOLD_MS = 3000;

/**
 * Reads a few records at a time, and only one of each namespace. So a tenant's records take at most one of the two
 * threads that unpack them, and the memory of one record.
 */
export class HelmRecords {
  readonly threads = createThreads();
  private readonly namespaces = new Lanes(1);
  private readonly queue = new PQueue({ concurrency: PARALLEL_READS });
  /** The reads that have yet to end, and what to call when there are none. */
  private pending = 0;
  private onEmpty?: () => void;
  private batch?: Promise<void>;

  constructor(
    readonly transport: Transport,
    readonly mapper: RestMapper,
  ) {}

  /** Fetches and unpacks the revision that has this metadata. */
  async read({ kind, metadata }: KubeObject, release: string, signal: AbortSignal): Promise<HelmRecord> {
    const request = { path: pathOf(kind === 'Secret' ? SECRETS : CONFIG_MAPS, metadata), signal };
    const run = async (): Promise<HelmRecord> =>
      readHelmRecord(await this.transport.json(request), release, this, signal);
    this.pending++;
    // The signal is left to the read itself, so that one which is called off keeps its place until it has ended.
    return this.namespaces
      .add(metadata.namespace ?? '', () =>
        signal.aborted ? Promise.reject(signal.reason) : this.queue.add(run),
      )
      .finally(() => --this.pending === 0 && this.onEmpty?.());
  }

  /**
   * At start-up every release is wanted at once. Handing the records over in batches lets one list of each kind serve
   * the objects of a batch, where a trickle would take a request for every object. The price is that a slow record delays
   * the first verdict on others, by one batch.
   */
  async untilBatchEnds(): Promise<void> {
    if (this.pending === 0) return;
    const empty = (): Promise<void> => new Promise((resolve) => (this.onEmpty = resolve));
    await (this.batch ??= atMost(this.transport.clock, LONGEST_HOLD_MS, empty()).then(
      () => (this.batch = undefined),
    ));
  }
}
