// Fixed lanes bound the memory of what is being fetched and read. A source starts out small, and never waits while it
// is. Once it has grown large, it needs one of a few places before it may grow further.

import PQueue from 'p-queue';
import { cached } from '../api/cached.js';
import { MIB } from '../api/names.js';
import { untilAborted } from '../kube/backoff.js';
import type { Clock, Timer } from '../kube/clock.js';
import { Lanes } from '../kube/lanes.js';
import { ThreadPool, type RunOptions } from '../manifests/thread-pool.js';

const SMALL_BYTES = MIB;
const LARGE_SOURCES = 2;
/** A task's output of up to this size may wait for a place without holding up the tasks behind it. */
const WAITING_OUTPUT_BYTES = 8 * MIB;
const DEADLINE_MINUTES = 5;
/** A download has stalled if it gets less than this far in a period. At that rate 64 MiB would take ten minutes. */
const MIN_PROGRESS_BYTES = MIB / 2;
const STALL_PERIOD_MS = 5000;

/** What all sources share. */
export class MemoryLanes {
  readonly large = new PQueue({ concurrency: LARGE_SOURCES });
  /** One thread for each sort of task and size of source, so that a small source waits a second at most for a large one. */
  readonly threads = new Lanes(1);
  private readonly pools = new Map<string, ThreadPool<unknown, unknown>>();

  constructor(readonly clock: Clock) {}

  /** Runs `work` with a claim, which ends with it. */
  async withClaim<T>(signal: AbortSignal, work: (claim: MemoryClaim) => Promise<T>): Promise<T> {
    const claim = new MemoryClaim(this, signal);
    return work(claim).finally(() => claim.end(new Error('the source has been read')));
  }

  poolFor(script: string): ThreadPool<unknown, unknown> {
    return cached(this.pools, script, () => new ThreadPool(script, { threads: 2 }));
  }
}

interface Task<Input, Output> extends Omit<RunOptions, 'signal'> {
  lane: 'expanding' | 'parsing';
  /** As for a `ThreadPool`. */
  script: string;
  input: Input;
  sizeOf?: (output: Output) => number;
}

/** One source's place in the lanes. It asks for one thing at a time. */
export class MemoryClaim {
  /** The bytes received or unpacked in this period. Infinity excuses a period that was not spent downloading. */
  progress = 0;
  /** Aborts with the caller's signal, at the deadline, and when a stalled download has to make way. */
  readonly signal: AbortSignal;
  private readonly abort = new AbortController();
  private kept = 0;
  private place?: Promise<void>;
  private tasks = 0;
  private timeLeft = DEADLINE_MINUTES * 60_000;
  private deadline?: Timer & { setAt: number };

  constructor(
    private readonly lanes: MemoryLanes,
    signal: AbortSignal,
  ) {
    this.signal = AbortSignal.any([signal, this.abort.signal]);
    this.startDeadline();
  }

  /** Counts fetched bytes until the claim ends. Awaiting this pauses a large download until it has a place. */
  async keep(bytes: number): Promise<void> {
    this.signal.throwIfAborted();
    this.kept += bytes;
    this.progress += bytes;
    if (this.kept > SMALL_BYTES) await (this.place ??= this.takePlace());
  }

  /** Runs a task in a thread. Its lane is held until `use` has dealt with the output, if that is large. */
  async inThread<Input, Output, Result>(
    { lane, script, input, sizeOf, ...options }: Task<Input, Output>,
    use: (output: Output) => Result | Promise<Result>,
  ): Promise<Result> {
    const { signal } = this;
    const run = async (): Promise<() => Result | Promise<Result>> => {
      this.startDeadline();
      const output = (await this.lanes.poolFor(script).run(input, { ...options, signal })) as Output;
      if ((sizeOf?.(output) ?? 0) <= WAITING_OUTPUT_BYTES) return () => use(output);
      const result = await use(output);
      return () => result;
    };
    this.stopDeadline();
    this.tasks++;
    try {
      const finish = await this.lanes.threads.add(`${lane} ${this.place ? 'large' : 'small'}`, run, signal);
      return await finish();
    } finally {
      this.tasks--;
      this.progress = Infinity;
    }
  }

  end(reason: Error): void {
    this.stopDeadline();
    this.abort.abort(reason);
  }

  private takePlace(): Promise<void> {
    const { signal } = this;
    this.stopDeadline();
    return new Promise((resolve, reject) => {
      const hold = (): Promise<void> => {
        resolve();
        this.startDeadline();
        this.watchProgress();
        return untilAborted(signal);
      };
      this.lanes.large.add(hold, { signal }).catch(reject);
    });
  }

  /** A slow server is left alone until another source needs the place that its download holds. */
  private watchProgress(): void {
    this.progress = 0;
    this.lanes.clock.after(STALL_PERIOD_MS, () => {
      if (this.tasks === 0 && this.progress < MIN_PROGRESS_BYTES && this.lanes.large.size > 0)
        this.end(new Error('the server stalled while other sources were waiting for memory'));
      if (!this.signal.aborted) this.watchProgress();
    });
  }

  private startDeadline(): void {
    const { clock } = this.lanes;
    const overdue = (): void =>
      this.end(new Error(`timed out: it took longer than the limit of ${DEADLINE_MINUTES} minutes`));
    this.deadline = { ...clock.after(this.timeLeft, overdue), setAt: clock.monotonic() };
  }

  /** Waiting for a lane is not the source's fault, and does not count. */
  private stopDeadline(): void {
    if (this.deadline) this.timeLeft -= this.lanes.clock.monotonic() - this.deadline.setAt;
    this.deadline?.cancel();
    this.deadline = undefined;
  }
}
