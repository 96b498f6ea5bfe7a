import { silenceEnd } from '../api/bundle.js';
import { Evaluator, type EvaluatorOptions } from '../engine/evaluator.js';
import type { Freshness, Report } from '../engine/report.js';
import type { Clock } from '../kube/clock.js';
import type { ListReader } from '../kube/list-reader.js';
import type { Reader } from '../kube/reader.js';
import type { Probe } from '../probes/compile.js';
import { changeBetween, nextStatus } from '../report/status.js';
import { targetOf, type Bundle } from './bundle.js';
import { History, IndependentHistory } from './history.js';
import { Trust, type Doubt, type Watches } from './trust.js';

export interface TrackerOptions extends EvaluatorOptions {
  clock: Clock;
}

/** One evaluation, and what came of it. */
export interface Step {
  /** With the status that it should have. That keeps its identity for as long as nothing in it changes. */
  bundle: Bundle;
  report: Report & Freshness;
  /** Why the report is not believed yet. The status is then the one from before. */
  held?: string;
  /** When to step again though nothing has changed, on the monotonic clock. */
  dueAt: number;
}

/** Keeps one application's status current. It owns the history, and decides when a report may be believed. */
export class Tracker {
  /** Its last status was worked out while something was still loading, so the causes in it may be incomplete. */
  causesPending = false;
  private readonly evaluator: Evaluator;
  private readonly trust?: Trust;
  private readonly clock: Clock;

  /** For the controller and live views. They step it whenever the watches bring a change. */
  static watching(watches: Watches, options: TrackerOptions): Tracker {
    return new Tracker(watches, options, new History(), watches);
  }

  /** For commands that list anew for each round, and so need no right to watch. */
  static listing(reader: Reader, options: TrackerOptions): Tracker {
    return new Tracker(reader, options, new IndependentHistory());
  }

  private constructor(
    reader: Reader,
    { clock, helmRecords, unlimitedTime }: TrackerOptions,
    readonly history: History,
    private readonly watches?: Watches,
  ) {
    this.clock = clock;
    this.evaluator = new Evaluator(reader, { helmRecords, unlimitedTime });
    this.trust = watches && new Trust(watches, clock);
  }

  /** `stored` is the bundle as the cluster has it, or as it would be if the application has none. */
  async step(stored: Bundle, probes: readonly Probe[], signal?: AbortSignal): Promise<Step> {
    const [present, started] = [this.clock.now(), this.clock.monotonic()];
    const now = this.trust?.asOf(present) ?? present;
    const before = this.history.of(stored);
    const report = await this.evaluate(before, probes, now, signal);
    const dueAt = started + Math.min(report.recheckAt, silenceEnd(stored.metadata, now) ?? Infinity) - now;
    const doubt: Doubt | undefined = this.trust
      ? this.trust.doubt(before, report)
      : report.loading && ['still loading'];
    if (doubt) {
      const [held, retryIn = Infinity] = doubt;
      return { bundle: before, report, held, dueAt: Math.min(dueAt, this.clock.monotonic() + retryIn) };
    }
    if (this.history.reviseFor?.(stored, report)) return this.step(stored, probes, signal);
    const next = nextStatus(before, stored.request, report, now);
    const status = changeBetween(before.status, next) === 'none' ? before.status : next;
    this.history.keep(stored, status);
    this.causesPending = report.loading !== undefined;
    // If it was judged as of an earlier time, the next step is due that much sooner.
    return { bundle: { ...stored, status }, report, dueAt: dueAt - (present - now) };
  }

  /** Steps until nothing is left to load. */
  async settle(stored: Bundle, probes: readonly Probe[], reader: Pick<ListReader, 'settle'>): Promise<Step> {
    return reader.settle(async () => {
      const step = await this.step(stored, probes);
      return { ...step, loading: step.held };
    });
  }

  /** Evaluates, and concludes nothing. That keeps a standby's cache warm. */
  async evaluate(
    bundle: Bundle,
    probes: readonly Probe[],
    now: number,
    signal?: AbortSignal,
  ): Promise<Report & Freshness> {
    this.trust?.prepare(bundle);
    const report = await this.evaluator.evaluate(targetOf(bundle, probes), bundle.status ?? {}, now, signal);
    this.watches?.sweep();
    return report;
  }

  /** Only asks for the objects, ahead of the first evaluation. */
  preload(bundle: Bundle, probes: readonly Probe[]): void {
    this.trust?.prepare(bundle);
    this.evaluator.preload(targetOf(bundle, probes), bundle.status ?? {}, this.clock.now());
  }

  /** Drops all that it has concluded, as when another replica takes over. */
  reset(stored: Bundle): void {
    this.history.keep(stored, undefined);
    this.trust?.reset();
    this.causesPending = false;
  }

  close(): void {
    this.evaluator.close();
    this.watches?.close();
  }
}
