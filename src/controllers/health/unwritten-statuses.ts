import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../../api/text.js';
import type { BundleStatus } from '../../api/types.js';
import { hasCode } from '../../kube/errors.js';
import type { Bundle } from '../bundles.js';
import type { ControllerOptions } from '../controller.js';

/** Conflicts and brief failures are routine. A status is overdue once they have gone on for this long. */
const OVERDUE_MS = 5000;

interface Entry {
  /** When the first attempt failed, on the monotonic clock. */
  since: number;
  overdue?: boolean;
  /** The last status that was worked out, and the stored bundle that it was worked out from. */
  attempt?: { bundle: Bundle; status: BundleStatus };
}

/**
 * The statuses that the health loop has failed to store. Each stands in for the stored one, both in the metrics and as
 * the history of the next evaluation. Otherwise a timer such as `brokenAfter` would start again at every attempt.
 */
export class UnwrittenStatuses {
  private readonly entries = new Map<string, Entry>();

  constructor(private readonly options: Pick<ControllerOptions, 'instruments' | 'log'>) {}

  countOverdue(): number {
    return [...this.entries.values()].filter(({ overdue }) => overdue).length;
  }

  /** The bundle with the status that it should have. A newer spec or stored status makes that one obsolete. */
  overlay(bundle: Bundle): Bundle {
    const attempt = this.entries.get(bundle.metadata.name)?.attempt;
    const applies =
      attempt &&
      attempt.bundle.metadata.uid === bundle.metadata.uid &&
      attempt.bundle.metadata.generation === bundle.metadata.generation &&
      isDeepStrictEqual(attempt.bundle.status, bundle.status);
    return applies ? { ...bundle, status: attempt.status } : bundle;
  }

  /** Notes a failed attempt. With no status, the evaluation itself failed. With no error, the write met a conflict. */
  add(bundle: Bundle, { status, error }: { status?: BundleStatus; error?: unknown }): void {
    const { name } = bundle.metadata;
    const entry = this.entries.get(name) ?? { since: performance.now() };
    this.entries.set(name, entry);
    if (status) entry.attempt = { bundle, status };
    const overdue = performance.now() - entry.since >= OVERDUE_MS;
    if (overdue || error) this.options.instruments.statusUpdateFailed();
    if (!overdue || entry.overdue) return;
    entry.overdue = true;
    const advice = hasCode(error, 403) ? '; grant patch on bundledeployments/status' : '';
    this.options.log.error(
      {
        name,
        stored: bundle.status?.health?.state,
        verdict: status?.health?.state,
        error: error ? messageOf(error) : 'every write meets a conflict',
      },
      `cannot update the status, so it is out of date${advice}. Retrying`,
    );
  }

  delete(name: string): void {
    this.entries.delete(name);
  }
}
