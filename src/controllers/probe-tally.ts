import { isDeepStrictEqual } from 'node:util';
import type { ProbeCounts } from '../engine/report.js';

/** How many objects each probe of the ProbeSets selects and fails, added up over all bundles. */
export class ProbeTally {
  /** Every bundle has been evaluated once, so the sums are not partial. */
  complete = false;
  onChange?: () => void;
  private readonly byBundle = new Map<string, ProbeCounts>();

  set(bundle: string, counts: ProbeCounts = {}): void {
    if (isDeepStrictEqual(counts, this.byBundle.get(bundle) ?? {})) return;
    if (Object.keys(counts).length > 0) this.byBundle.set(bundle, counts);
    else this.byBundle.delete(bundle);
    this.onChange?.();
  }

  markComplete(): void {
    if (this.complete) return;
    this.complete = true;
    this.onChange?.();
  }

  totalOf(probe: string): ProbeCounts[string] {
    const total = { selected: 0, failing: 0 };
    for (const counts of this.byBundle.values()) {
      total.selected += counts[probe]?.selected ?? 0;
      total.failing += counts[probe]?.failing ?? 0;
    }
    return total;
  }
}
