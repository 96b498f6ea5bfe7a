import PQueue from 'p-queue';
import { atMost } from '../../kube/backoff.js';

/** Each record takes up to 64 MiB while it is being read. */
const PARALLEL_READS = 8;

/**
 * Reads a few records at a time. At start-up every release is wanted at once, and then the results are handed over in
 * batches: one list of each kind can serve the objects of a batch, where a trickle takes a request for every object.
 */
export class ReadQueue {
  private readonly queue = new PQueue({ concurrency: PARALLEL_READS });
  private batch?: Promise<void>;

  constructor(private readonly longestHoldMs = 3000) {}

  async add<T>(read: () => Promise<T>, signal: AbortSignal): Promise<T> {
    const result = await this.queue.add(read, { signal });
    if (this.queue.size > 0) this.batch ??= this.untilEmpty();
    await this.batch;
    return result;
  }

  /** Only reads that have yet to start are waited for, so one that hangs holds up no other. */
  private async untilEmpty(): Promise<void> {
    await atMost(this.longestHoldMs, this.queue.onEmpty());
    this.batch = undefined;
  }
}
