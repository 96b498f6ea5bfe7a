/** This many changes of verdict, each within the gap of the last, are a storm. */
const MANY = 20;
const GAP_MS = 300;

/**
 * Notices that much is failing at once. More alarms are then on their way though none is queued yet, so the writes
 * that only add a cause wait here, and leave the API server to the alarms.
 */
export class Storm {
  private count = 0;
  private timer?: NodeJS.Timeout;
  private readonly waiting = new Set<string>();

  constructor(private readonly resume: (name: string) => void) {}

  verdictChanged(): void {
    this.count++;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.end(), GAP_MS).unref();
  }

  /** Whether there is a storm. If so, the bundle is resumed after it. */
  holds(name: string): boolean {
    if (this.count >= MANY) this.waiting.add(name);
    return this.count >= MANY;
  }

  private end(): void {
    this.count = 0;
    for (const name of this.waiting) this.resume(name);
    this.waiting.clear();
  }
}
