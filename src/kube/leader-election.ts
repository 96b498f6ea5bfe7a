import { isDeepStrictEqual } from 'node:util';
import type { Logger } from 'pino';
import { formatDuration } from '../api/duration.js';
import { messageOf } from '../api/text.js';
import { hasCode } from './errors.js';
import { microTime, type Deadline, type Lease, type LeaseLock, type LeaseSpec } from './lease.js';
import { isLater } from './resource.js';

/** How far past the lease's duration the loop may be overdue, as in Kubernetes' own components. */
const TOLERANCE_MS = 20_000;
const REMINDER_MS = 60_000;

export interface LeaseTiming {
  /** How long a standby waits after the last change that it saw. */
  leaseDurationMs: number;
  /** How long a leader acts on one renewal. The rest of the duration is for its last writes to land. */
  renewDeadlineMs: number;
  retryPeriodMs: number;
}

export interface ElectionOptions extends LeaseTiming {
  lock: LeaseLock;
  /** Unique to this process. */
  identity: string;
  log: Logger;
}

/** For `TransportHooks.beforeWrite`: it stops a write that was decided on before the lease lapsed. */
export function fence(leadership: Pick<LeaderElector, 'isLeader'>): () => void {
  return () => {
    if (!leadership.isLeader()) throw new Error('this replica is not the leader');
  };
}

/**
 * Campaigns for a Lease for as long as it runs; losing it is no reason to exit. Every time here is read from the
 * local monotonic clock. The times in the Lease are written for people and never compared, so clocks may disagree.
 */
export class LeaderElector {
  private lease?: Lease;
  /** The Lease must be read before it is acted on. */
  private stale = true;
  /** Until when another process may be acting as leader. */
  private takenUntil = -Infinity;
  private leadingUntil = -Infinity;
  private announced = false;
  private lapse?: NodeJS.Timeout;
  private watch?: ReturnType<LeaseLock['watch']>;
  private watching = false;
  private wake?: () => void;
  private lastTurn = Infinity;
  private remindAt = -Infinity;
  private readonly listeners: ((leading: boolean) => void)[] = [];

  constructor(private readonly options: ElectionOptions) {}

  /** Needs no timer to have fired, so it is already false in the first instant after a freeze. */
  isLeader(): boolean {
    return performance.now() < this.leadingUntil;
  }

  onChange(listener: (leading: boolean) => void): void {
    this.listeners.push(listener);
  }

  /** Attempts that fail are no fault of this process. A loop that has stopped making them is. */
  liveness(): string | undefined {
    const limit = this.options.leaseDurationMs + TOLERANCE_MS;
    if (performance.now() - this.lastTurn <= limit) return this.watch?.problem();
    const what = this.holds() ? 'renewing its lease without releasing it' : 'campaigning for the lease';
    return `this replica has stopped ${what}: no attempt has ended for over ${formatDuration(limit)}`;
  }

  /** Releases the Lease when the signal aborts. */
  async run(signal: AbortSignal): Promise<void> {
    this.watch = this.options.lock.watch({
      onObject: (lease) => this.onWatched(lease),
      onOpen: () => (this.watching = true),
      onError: () => {
        if (this.watching && !this.holds()) this.wake?.();
        this.watching = false;
      },
    });
    signal.addEventListener('abort', () => this.wake?.());
    while (!signal.aborted) {
      this.lastTurn = performance.now();
      const wait = await this.turn().catch((error: unknown) => this.onFailure(error));
      this.lastTurn = performance.now();
      if (!signal.aborted) await this.sleep(wait);
    }
    this.watch.stop();
    await this.release().catch((error: unknown) => {
      this.options.log.warn({ error: messageOf(error) }, 'cannot release the lease; it will expire instead');
    });
  }

  /** Resolves to the time until the next turn. */
  private async turn(): Promise<number> {
    const { lock, leaseDurationMs, retryPeriodMs } = this.options;
    const deadline = this.deadline();
    if (this.stale || !(this.watching || this.holds())) this.observe(await lock.read(deadline));
    this.stale = false;
    if (performance.now() >= this.takenUntil) {
      await this.claim(deadline).catch(async (error: unknown) => {
        if (!hasCode(error, 404, 409)) throw error;
        this.observe(await lock.read(deadline));
        // The write in between may have been our own, whose reply was lost.
        if (performance.now() >= this.takenUntil) await this.claim(deadline);
      });
    }
    this.remindAt = -Infinity;
    if (this.holds()) return retryPeriodMs;
    return Math.min(this.takenUntil - performance.now(), this.watching ? leaseDurationMs : retryPeriodMs);
  }

  private async claim(deadline: Deadline): Promise<void> {
    const sent = performance.now();
    this.observeIfLater(await this.options.lock.write(this.lease, this.nextSpec(), deadline));
    // A standby's wait starts no earlier than the write was sent, however late the reply is read.
    if (this.holds()) this.leadUntil(sent + this.options.renewDeadlineMs);
  }

  private nextSpec(): LeaseSpec {
    const before = this.lease?.spec;
    const now = microTime(new Date());
    const leaseTransitions = before ? (before.leaseTransitions ?? 0) + 1 : 0;
    return {
      ...(this.holds() ? before : { acquireTime: now, leaseTransitions }),
      holderIdentity: this.options.identity,
      leaseDurationSeconds: Math.ceil(this.options.leaseDurationMs / 1000),
      renewTime: now,
    };
  }

  private async release(): Promise<void> {
    const { lock, log } = this.options;
    this.leadUntil(-Infinity);
    if (!this.holds() && !this.stale) return;
    const deadline = this.deadline();
    this.observe(await lock.read(deadline));
    if (!this.holds()) return;
    await lock.write(
      this.lease,
      { ...this.lease?.spec, holderIdentity: '', leaseDurationSeconds: 1 },
      deadline,
    );
    log.info('released the lease');
  }

  private holds(): boolean {
    return this.lease?.spec?.holderIdentity === this.options.identity;
  }

  private onWatched(lease: Lease | undefined): void {
    if (lease) this.observeIfLater(lease);
    else if (this.lease) this.stale = true;
    if (!this.holds() && performance.now() >= this.takenUntil) this.wake?.();
  }

  /** The watch and the replies to writes overtake each other. */
  private observeIfLater(lease: Lease): void {
    if (isLater(lease.metadata.resourceVersion, this.lease?.metadata.resourceVersion)) this.observe(lease);
  }

  private observe(lease: Lease | undefined): void {
    const before = this.lease?.spec;
    this.lease = lease;
    // Deleting a Lease does not stop its holder, so the wait for that holder stands.
    if (!lease || isDeepStrictEqual(lease.spec, before)) return;
    const { holderIdentity: holder, leaseDurationSeconds: seconds } = lease.spec ?? {};
    if (!holder || this.holds()) {
      this.takenUntil = -Infinity;
      return;
    }
    this.takenUntil = performance.now() + (seconds ? seconds * 1000 : this.options.leaseDurationMs);
    this.leadUntil(-Infinity);
    if (holder !== before?.holderIdentity) this.options.log.info({ holder }, 'standing by');
  }

  private leadUntil(time: number): void {
    // Work was skipped during any lapse, so listeners hear of one even if its timer has not fired.
    this.announce();
    this.leadingUntil = time;
    this.announce();
  }

  private announce(): void {
    const leading = this.isLeader();
    clearTimeout(this.lapse);
    if (leading) this.lapse = setTimeout(() => this.announce(), this.leadingUntil - performance.now());
    if (leading === this.announced) return;
    this.announced = leading;
    const { log, identity } = this.options;
    log.info({ identity }, leading ? 'became the leader' : 'stopped leading');
    for (const listener of this.listeners) listener(leading);
  }

  private onFailure(error: unknown): number {
    this.stale = true;
    if (performance.now() >= this.remindAt) {
      this.remindAt = performance.now() + REMINDER_MS;
      const advice = hasCode(error, 403) ? '; grant get, list, watch, create and update on it' : '';
      this.options.log.error(
        { error: messageOf(error) },
        `cannot take or renew the Lease${advice}. Retrying`,
      );
    }
    return this.options.retryPeriodMs;
  }

  /** One request that hangs leaves time for another before the leader must step down. */
  private deadline(): Deadline {
    const { renewDeadlineMs } = this.options;
    return { timeoutMs: renewDeadlineMs / 2, signal: AbortSignal.timeout(Math.ceil(renewDeadlineMs)) };
  }

  private sleep(milliseconds: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, Math.max(1, milliseconds));
      this.wake = (): void => {
        clearTimeout(timer);
        resolve();
      };
    });
  }
}
