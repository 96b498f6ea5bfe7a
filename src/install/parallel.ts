import PQueue from 'p-queue';

/** Few enough that a large install leaves the API server free for verdicts. */
const PARALLEL_REQUESTS = 4;

/**
 * Runs an action on each item, a few at a time. After a failure it starts no more, waits for those in flight, and
 * throws the failure of the earliest item, so that a retry gives the same message.
 */
export async function inParallel<T>(items: readonly T[], action: (item: T) => Promise<void>): Promise<void> {
  const queue = new PQueue({ concurrency: PARALLEL_REQUESTS });
  let failed = false;
  const guarded = async (item: T): Promise<void> => {
    if (failed) return;
    await action(item).catch((error: unknown) => {
      failed = true;
      throw error;
    });
  };
  const outcomes = await Promise.allSettled(items.map((item) => queue.add(() => guarded(item))));
  const failure = outcomes.find((outcome) => outcome.status === 'rejected');
  if (failure) throw failure.reason;
}
