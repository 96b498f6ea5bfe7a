import { setImmediate } from 'node:timers/promises';
import { formatDuration } from '../api/duration.js';
import type { Result } from '../rules/result.js';

/** Other work gets a turn this often. */
const SLICE_MS = 10;
/** One evaluation runs probes for this long. What is left is carried on with in the next. */
const EVALUATION_MS = 1000;
/** A target whose probes have been behind for this long is over its budget. */
const BEHIND_MS = 15_000;
/** It then runs no probe for this long after each such turn, and so takes a fifth of a core at most. */
const REST_MS = 4000;

/** Shares the process's time fairly between one target's probes and everything else. */
export class TimeBudget {
  private signal?: AbortSignal;
  private started = 0;
  private sliceStarted = 0;
  private behindSince?: number;
  private behind = false;
  private restUntil = -Infinity;
  /** By probe. It is kept only while they are behind. */
  private spent?: Map<string, number>;
  private slowest?: string;

  /** With no limit, an evaluation still gives way to other work, but runs every probe. */
  constructor(private readonly limited: boolean) {}

  begin(signal?: AbortSignal): void {
    if (!this.behind) this.behindSince = this.slowest = undefined;
    this.started = this.sliceStarted = performance.now();
    this.behind = false;
    this.signal = signal;
  }

  end(): void {
    this.signal = undefined;
    if (!this.behind) this.spent = undefined;
  }

  /** Whether the probes have been behind for so long that the target must say so. */
  get isExceeded(): boolean {
    return this.started - (this.behindSince ?? Infinity) > BEHIND_MS;
  }

  /** When to carry on, given the time at which this evaluation began; Infinity if nothing is left. */
  resumeAt(began: number): number {
    if (!this.behind) return Infinity;
    return this.isExceeded ? began + this.restUntil - this.started : began;
  }

  async giveWay(): Promise<void> {
    if (performance.now() - this.sliceStarted < SLICE_MS) return;
    await setImmediate();
    this.signal?.throwIfAborted();
    this.sliceStarted = performance.now();
  }

  /** Runs probes into `results` for as long as there is time. False if some are left. */
  async run(probes: Iterator<Result>, results: Result[]): Promise<boolean> {
    // Events bring evaluations during a rest too. Those run only the built-in rules.
    const resting = this.started < this.restUntil;
    while (!this.limited || (!resting && performance.now() - this.started < EVALUATION_MS)) {
      const started = performance.now();
      const next = probes.next();
      if (next.done) return true;
      const { probe = '' } = next.value;
      results.push(next.value);
      this.spent ??= new Map();
      this.spent.set(probe, (this.spent.get(probe) ?? 0) + performance.now() - started);
      await this.giveWay();
    }
    if (this.isExceeded && !resting && !this.behind) this.restUntil = performance.now() + REST_MS;
    this.behind = true;
    this.behindSince ??= this.started;
    return false;
  }

  /** What stands in for the probes that have not been run on an object. */
  unfinished(): Result {
    if (this.isExceeded) this.slowest ??= [...(this.spent ?? [])].sort(([, a], [, b]) => b - a)[0]?.[0];
    const message = `the bundle's probes are over their time budget: they have been behind for more than ${formatDuration(BEHIND_MS)}, and the slowest is "${this.slowest}"`;
    return { outcome: 'Unknown', reason: 'ProbeError', message };
  }
}
