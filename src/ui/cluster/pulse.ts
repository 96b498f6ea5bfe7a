import { messageOf } from '../../api/text.js';
import { pause } from '../../kube/backoff.js';
import { hasCode } from '../../kube/errors.js';
import { CLOCK_SKEW_MS, readControllerLease, type LeaseSpec } from '../../kube/lease.js';
import type { Transport } from '../../kube/transport.js';

/** A controller without --leader-elect has no Lease, and a user need not be allowed to see one. */
export type LeaseState = 'held' | 'released' | 'overdue' | 'unseen';

const PERIOD_MS = 500;
const TIMEOUT_MS = 4000;

/** Follows one Lease's renewals by this machine's clock. */
export class Renewals {
  private last?: { renewTime?: string; at: number };

  stateOf(spec: LeaseSpec | undefined, now: number): LeaseState {
    if (!spec) return 'unseen';
    const { holderIdentity, renewTime, leaseDurationSeconds = 0 } = spec;
    // At first sight, the time in the Lease is all that tells its age.
    this.last ??= { renewTime, at: Math.min(now, (Date.parse(renewTime ?? '') || 0) + CLOCK_SKEW_MS) };
    if (this.last.renewTime !== renewTime) this.last = { renewTime, at: now };
    if (!holderIdentity) return 'released';
    // A holder renews several times in half of the duration. To be wrong costs little: the view then judges for itself.
    return now - this.last.at > (leaseDurationSeconds * 1000) / 2 ? 'overdue' : 'held';
  }
}

/** Keeps reading the controller's Lease. That also tells, sooner than a silent watch, whether the API server answers. */
export class Pulse {
  /** Undefined until the first answer. */
  lease?: LeaseState;
  /** Why the API server does not answer. */
  outage?: string;
  /** On the monotonic clock. Infinity during an outage. */
  reachableSince = performance.now();

  async run(transport: Transport, namespace: string, signal: AbortSignal): Promise<void> {
    const renewals = new Renewals();
    while (!signal.aborted) {
      try {
        const lease = await readControllerLease(transport, namespace, {
          timeoutMs: TIMEOUT_MS,
          signal,
        }).catch((error: unknown) => {
          if (!hasCode(error, 403)) throw error;
        });
        this.lease = renewals.stateOf(lease?.spec, Date.now());
        this.outage = undefined;
        this.reachableSince = Math.min(this.reachableSince, performance.now());
      } catch (error) {
        this.outage = messageOf(error);
        this.reachableSince = Infinity;
      }
      await pause(PERIOD_MS, signal);
    }
  }
}
