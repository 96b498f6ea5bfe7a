import type { Bundle } from '../../controllers/bundles.js';
import type { Judged } from './judge.js';

/** How long a working controller is given to store a verdict. */
const PATIENCE_MS = 3000;

function disagrees(stored: Bundle, live: Judged | undefined): boolean {
  const [said, seen] = [stored, live?.bundle].map((bundle) => bundle?.status?.health?.state);
  if (!seen || said === seen) return false;
  // What the user may not read can hide a failure or make a verdict Unknown, and neither is the controller's fault.
  return !live?.partial || !said || seen === 'Broken';
}

/** Tells a stopped controller with no Lease from a quiet one, by comparing what is stored with live verdicts. */
export class Audit {
  private since = new Map<string, number>();

  /** The name of a bundle whose stored verdict has been wrong for a while in which no status was written. */
  neglected(
    bundles: readonly Bundle[],
    live: (name: string) => Judged | undefined,
    writtenAt: number,
    now: number,
  ): string | undefined {
    const wrong = bundles.filter((bundle) => disagrees(bundle, live(bundle.metadata.name)));
    this.since = new Map(wrong.map(({ metadata: { name } }) => [name, this.since.get(name) ?? now]));
    return [...this.since].find(([, since]) => now - Math.max(since, writtenAt) > PATIENCE_MS)?.[0];
  }
}
