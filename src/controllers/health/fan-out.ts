import type { Pace } from '../work-queue.js';

/** A change that concerns more bundles than this is worked on in bulk. */
const FEW = 4;

/**
 * Notices when one change wakes many bundles. They are woken one straight after another and for the same reason, so
 * this collects them by reason until the code that wakes them has returned.
 */
export class FanOut {
  private readonly woken = new Map<string, Set<string>>();

  constructor(private readonly enqueue: (name: string, pace: Pace) => void) {}

  add(name: string, reason: string): void {
    if (this.woken.size === 0) queueMicrotask(() => this.flush());
    this.woken.set(reason, (this.woken.get(reason) ?? new Set<string>()).add(name));
  }

  private flush(): void {
    const groups = [...this.woken.values()];
    this.woken.clear();
    for (const names of groups)
      for (const name of names) this.enqueue(name, names.size > FEW ? 'bulk' : 'prompt');
  }
}
