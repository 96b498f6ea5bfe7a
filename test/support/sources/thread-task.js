import { threadId } from 'node:worker_threads';

/** A task for tests of the thread pool. It gives the id of its thread, unless it is told to misbehave. */
export default function task(behaviour) {
  const hoard = [];
  while (behaviour === 'hoard') hoard.push(Array(500_000).fill(0.5));
  while (behaviour === 'spin');
  return threadId;
}
