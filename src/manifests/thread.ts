import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import PQueue from 'p-queue';
import { field } from '../api/json.js';

const HEAP_MIB = 256;
const DEADLINE_SECONDS = 180;

/** Two, so that one large bundle does not hold up the rest. Threads only compute; they never wait on a network. */
const threads = new PQueue({ concurrency: 2 });

async function run(script: string, workerData: unknown, signal: AbortSignal): Promise<unknown> {
  signal.throwIfAborted();
  // A thread cannot load TypeScript. This path leads to the built script from both src/ and dist/.
  const worker = new Worker(new URL(`../../dist/${script}`, import.meta.url), {
    workerData,
    execArgv: [],
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MIB, maxYoungGenerationSizeMb: 16 },
  });
  const deadline = AbortSignal.timeout(DEADLINE_SECONDS * 1000);
  try {
    const message: unknown[] = await once(worker, 'message', { signal: AbortSignal.any([signal, deadline]) });
    return message[0];
  } catch (error) {
    signal.throwIfAborted();
    if (deadline.aborted) throw new Error(`reading took longer than the limit of ${DEADLINE_SECONDS} s`);
    if (field(error, 'code') !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
    throw new Error(`reading needs more than the limit of ${HEAP_MIB} MiB of memory; split the largest file`);
  } finally {
    await worker.terminate();
  }
}

/**
 * Runs a script under dist/ in a thread of its own, whose memory goes back to the system when it ends.
 * The script finds `input` in `workerData`, and posts one message or throws.
 */
export async function inThread<Output>(script: string, input: unknown, signal: AbortSignal): Promise<Output> {
  return (await threads.add(() => run(script, input, signal), { signal })) as Output;
}
