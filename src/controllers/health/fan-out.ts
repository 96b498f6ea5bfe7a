/** A change that concerns more bundles than this is worked on in bulk. */
const FEW = 4;

/**
 * Notices when one change wakes many bundles. They are woken one straight after another and for the same reason, so
 * this counts the repeats of a reason until the code that gives it has returned.
 */
export class FanOut {
  private reason?: string;
  private count = 0;

  /** Counts one more bundle, and says whether there have been many. */
  isLarge(reason: string): boolean {
    if (this.reason === undefined) queueMicrotask(() => (this.reason = undefined));
    this.count = reason === this.reason ? this.count + 1 : 1;
    this.reason = reason;
    return this.count > FEW;
  }
}
