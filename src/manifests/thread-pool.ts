import PQueue from 'p-queue';
import type { Piscina } from 'piscina';
import { field } from '../api/json.js';
import { atMost } from '../kube/backoff.js';
import { systemClock } from '../kube/clock.js';

const HEAP_MIB = 256;

export interface PoolOptions {
  threads: number;
  /** The limits on one task. */
  heapMib?: number;
  deadlineSeconds?: number;
  /** How long a thread with no task is kept. */
  idleMs?: number;
  /** How long a task waits for the one before it. Only then is another thread worth its 30 MiB. */
  patienceMs?: number;
}

/** A task needed more memory than a thread has. Unlike a time-out, that would happen again. */
export class OutOfMemoryError extends Error {}

export interface RunOptions {
  signal: AbortSignal;
  /** Buffers in the input to hand over instead of copying. They are empty afterwards. */
  transfer?: readonly Uint8Array[];
  /** Use a new thread and end it afterwards, so that its memory is back with the system when the task returns. */
  disposable?: boolean;
}

/** A small Buffer is a slice of memory that others use too, and has to be copied. */
function transferable(views: readonly Uint8Array[]): ArrayBuffer[] {
  const whole = views.filter(({ buffer, length }) => length > 0 && buffer.byteLength === length);
  return [...new Set(whole.map(({ buffer }) => buffer as ArrayBuffer))];
}

/** Threads that start on demand and end when idle. They only compute; they never wait on a network. */
export class ThreadPool<Input, Output> {
  /** Tasks wait here and not in Piscina, so that a task's deadline starts when the task does. */
  private readonly queue: PQueue;
  /** Of the tasks that the queue lets through, each waits here for the one before it, for `patienceMs` at most. */
  private readonly turns = new PQueue({ concurrency: 1 });
  private readonly options: Required<PoolOptions>;
  private warm: Promise<Piscina> | undefined;

  constructor(
    /** A script under dist/ whose default export is the task. */
    private readonly script: string,
    options: PoolOptions,
  ) {
    this.options = { heapMib: HEAP_MIB, deadlineSeconds: 180, idleMs: 5000, patienceMs: 1000, ...options };
    this.queue = new PQueue({ concurrency: options.threads });
  }

  run(input: Input, options: RunOptions): Promise<Output> {
    return this.queue.add(() => this.runInTurn(input, options), { signal: options.signal });
  }

  private runInTurn(input: Input, options: RunOptions): Promise<Output> {
    return new Promise((resolve) => {
      void this.turns.add(() => {
        const result = this.runNow(input, options);
        resolve(result);
        return atMost(systemClock, this.options.patienceMs, Promise.allSettled([result]));
      });
    });
  }

  private async runNow(input: Input, { signal, transfer = [], disposable }: RunOptions): Promise<Output> {
    const pool = await (disposable ? this.start() : (this.warm ??= this.start()));
    const { deadlineSeconds, heapMib } = this.options;
    const deadline = AbortSignal.timeout(deadlineSeconds * 1000);
    try {
      const options = { signal: AbortSignal.any([signal, deadline]), transferList: transferable(transfer) };
      return (await pool.run(input, options)) as Output;
    } catch (error) {
      signal.throwIfAborted();
      if (deadline.aborted) throw new Error(`reading took longer than the limit of ${deadlineSeconds} s`);
      if (field(error, 'code') !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
      throw new OutOfMemoryError(
        `reading needs more than the limit of ${heapMib} MiB of memory; split the largest file`,
      );
    } finally {
      if (disposable) await pool.destroy();
    }
  }

  private async start(): Promise<Piscina> {
    const { Piscina } = await import('piscina');
    const pool = new Piscina({
      // A thread cannot load TypeScript. This path leads to the built script from both src/ and dist/.
      filename: new URL(`../../dist/${this.script}`, import.meta.url).href,
      minThreads: 0,
      maxThreads: this.options.threads,
      idleTimeout: this.options.idleMs,
      // A thread that blocks between tasks cannot collect its garbage.
      atomics: 'disabled',
      recordTiming: false,
      execArgv: [],
      resourceLimits: { maxOldGenerationSizeMb: this.options.heapMib, maxYoungGenerationSizeMb: 8 },
    });
    // This is the failure of a thread with no task. The next task starts another.
    return pool.on('error', () => undefined);
  }
}
