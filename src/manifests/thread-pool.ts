import PQueue from 'p-queue';
import type { Piscina } from 'piscina';
import { field } from '../api/json.js';

export const HEAP_MIB = 256;
const DEADLINE_SECONDS = 180;
const IDLE_MS = 5000;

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
  private warm: Promise<Piscina> | undefined;

  constructor(
    /** A script under dist/ whose default export is the task. */
    private readonly script: string,
    private readonly threads: number,
    private readonly idleMs = IDLE_MS,
  ) {
    this.queue = new PQueue({ concurrency: threads });
  }

  run(input: Input, options: RunOptions): Promise<Output> {
    return this.queue.add(() => this.runNow(input, options), { signal: options.signal });
  }

  private async runNow(input: Input, { signal, transfer = [], disposable }: RunOptions): Promise<Output> {
    const pool = await (disposable ? this.start() : (this.warm ??= this.start()));
    const deadline = AbortSignal.timeout(DEADLINE_SECONDS * 1000);
    try {
      const options = { signal: AbortSignal.any([signal, deadline]), transferList: transferable(transfer) };
      return (await pool.run(input, options)) as Output;
    } catch (error) {
      signal.throwIfAborted();
      if (deadline.aborted) throw new Error(`reading took longer than the limit of ${DEADLINE_SECONDS} s`);
      if (field(error, 'code') !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
      throw new Error(
        `reading needs more than the limit of ${HEAP_MIB} MiB of memory; split the largest file`,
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
      maxThreads: this.threads,
      idleTimeout: this.idleMs,
      // A thread that blocks between tasks cannot collect its garbage.
      atomics: 'disabled',
      recordTiming: false,
      execArgv: [],
      resourceLimits: { maxOldGenerationSizeMb: HEAP_MIB, maxYoungGenerationSizeMb: 16 },
    });
    // This is the failure of a thread with no task. The next task starts another.
    return pool.on('error', () => undefined);
  }
}
