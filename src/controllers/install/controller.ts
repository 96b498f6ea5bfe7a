import type { Shared } from '../caches.js';
import { WorkQueue } from '../work-queue.js';
import { InstallLoop } from './install-loop.js';

/** Decides when the install loop runs for a bundle, and when what it is doing is out of date. */
export function installController(shared: Shared): WorkQueue {
  const { bundles, leadership, instruments, log } = shared;
  const loop = new InstallLoop({ ...shared, enqueue: (name) => queue.add(name) });
  const queue = new WorkQueue({
    name: 'install',
    reconcile: (name, signal) => loop.reconcile(name, signal),
    laneOf: (name, failing) => loop.laneOf(name, failing),
    workers: 6,
    deadlineMs: 15 * 60_000,
    retry: { firstMs: 1000, capMs: 60_000 },
    instruments,
    log,
  });
  bundles.onChange((name, before, after) => {
    const change = loop.classifyChange(before, after);
    if (change === 'restart') queue.restart(name);
    else if (change === 'enqueue') queue.add(name);
  });
  leadership.onChange(() => {
    for (const name of bundles.names()) queue.restart(name);
  });
  return queue;
}
