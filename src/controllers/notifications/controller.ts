import type { Logger } from 'pino';
import { messageOf } from '../../api/text.js';
import type { BundleDeployment } from '../../api/types.js';
import { backoff, pause, retryTransient } from '../../kube/backoff.js';
import { isTransient } from '../../kube/errors.js';
import type { Shared } from '../caches.js';
import type { Controller } from '../controller.js';
import { Planner, type Announcement, type Delivery } from './planner.js';
import { DeliveryError, post } from './post.js';
import { AnnouncementStore, STORE_NAME } from './store.js';

export interface NotifyOptions {
  /** A secret: whoever has it can post to the channel. */
  url: URL;
  /** How long a failure must last. */
  afterMs: number;
}

/** The bundles with their latest verdicts, also those that could not be stored. */
export interface Verdicts {
  bundles(): Iterable<BundleDeployment>;
  /** Whether there are any of the latter, which change with no event to say so. */
  hasUnwritten(): boolean;
}

/** At most one notification is sent each time, which is also Slack's rate limit. */
const INTERVAL_MS = 1000;
const LONGEST_BACKOFF_MS = 60_000;
const LONGEST_RETRY_AFTER_MS = 600_000;

/** When an action that keeps failing may next be tried. */
class Retries {
  failures = 0;
  private notBefore = 0;

  get isDue(): boolean {
    return performance.now() >= this.notBefore;
  }

  failed(atLeastMs = 0): void {
    const wait = backoff(++this.failures, INTERVAL_MS, LONGEST_BACKOFF_MS);
    this.notBefore = performance.now() + Math.max(wait, Math.min(atLeastMs, LONGEST_RETRY_AFTER_MS));
  }

  succeeded(): void {
    this.failures = 0;
  }
}

/**
 * Tells a webhook of outages and recoveries. It only reads the cached statuses, on a timer of its own, so no verdict
 * waits for it. It sends first and records afterwards: a crash between the two repeats a notification, and loses none.
 */
export class Notifier implements Controller {
  private readonly store: AnnouncementStore;
  private readonly log: Logger;
  private readonly sends = new Retries();
  private readonly saves = new Retries();
  /** Loaded anew in each term as the leader, since another replica may have sent notifications in between. */
  private planner?: Planner;
  /** A bundle may have changed since the last plan. */
  private changed = true;

  constructor(
    private readonly shared: Shared,
    private readonly options: NotifyOptions,
    private readonly verdicts: Verdicts,
  ) {
    this.store = new AnnouncementStore(shared.transport, shared.namespace);
    this.log = shared.log.child({ controller: 'notifications' });
    shared.leadership.onChange(() => (this.planner = undefined));
    shared.bundles.onChange(() => (this.changed = true));
  }

  async run(signal: AbortSignal): Promise<void> {
    const { bundles, leadership } = this.shared;
    for (; !signal.aborted; await pause(INTERVAL_MS, signal)) {
      if (!leadership.isLeader() || !bundles.synced) continue;
      const planner = (this.planner ??= await this.load(signal));
      if (!planner || !leadership.isLeader()) continue;
      const due = this.plan(planner);
      // Each retry takes the next in turn, so that one which the receiver refuses cannot block the others.
      const next = due[this.sends.failures % due.length];
      if (next && this.sends.isDue) await this.send(next);
      if (planner.unsaved && this.saves.isDue) await this.save(planner);
    }
  }

  private plan(planner: Planner): Delivery[] {
    const unwritten = this.verdicts.hasUnwritten();
    if (!this.changed && !unwritten && Date.now() < planner.idleUntil) return [];
    this.changed = unwritten;
    return planner.plan(this.verdicts.bundles(), Date.now());
  }

  /** Undefined if it is worth asking again. Otherwise a repeated notification is better than none. */
  private async load(signal: AbortSignal): Promise<Planner | undefined> {
    let announced = new Map<string, Announcement>();
    try {
      announced = await retryTransient(() => this.store.load(signal), signal);
    } catch (error) {
      if (signal.aborted) return undefined;
      this.log.warn({ configMap: STORE_NAME, error: messageOf(error) }, 'cannot read what was sent before');
      if (isTransient(error)) return undefined;
    }
    return new Planner(announced, this.options.afterMs);
  }

  /** It does not heed shutdown, so that a notification under way is finished and recorded. */
  private async send(delivery: Delivery): Promise<void> {
    const { state, rootCause, bundles } = delivery.notification;
    const about = { state, rootCause, bundles: bundles.length };
    const started = performance.now();
    try {
      await post(this.options.url, delivery.notification);
      delivery.confirm();
      this.sends.succeeded();
      this.log.info(about, 'sent a notification');
    } catch (error) {
      if (!(error instanceof DeliveryError)) throw error;
      this.sends.failed(error.retryAfterMs);
      this.log.warn({ ...about, error: error.message }, 'cannot send a notification; retrying');
    }
    const result = this.sends.failures > 0 ? 'error' : 'success';
    this.shared.instruments.reconciled('notifications', result, (performance.now() - started) / 1000);
  }

  private async save(planner: Planner): Promise<void> {
    try {
      await retryTransient(() => this.store.save(planner.announced));
      planner.unsaved = false;
      this.saves.succeeded();
    } catch (error) {
      this.saves.failed();
      this.log.warn(
        { configMap: STORE_NAME, error: messageOf(error) },
        'cannot record what was sent, so a restart would send it again; retrying',
      );
    }
  }
}
