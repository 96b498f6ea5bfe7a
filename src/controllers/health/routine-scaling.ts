import { isDeepStrictEqual } from 'node:util';
import { keyOf } from '../../api/object.js';
import type { BundleStatus, Memory } from '../../api/types.js';
import { verdictOf } from '../../engine/judge-target.js';
import type { MemberVerdict, Report } from '../../engine/report.js';
import { changeBetween, nextStatus } from '../../report/status.js';
import { PASS } from '../../rules/result.js';
import type { Bundle } from '../bundles.js';

/** New pods have this long to become available before the status says Progressing. It is also the least time between writes. */
const QUIET_MS = 60_000;

/** Whether a workload that was Healthy has only been resized since, and has lost none of the replicas that it is meant to have. */
function isResized(stored: Memory | undefined, memory: Memory | undefined): boolean {
  if (!stored?.passed || stored.verdict || !stored.had || !memory?.had) return false;
  return (
    memory.uid === stored.uid &&
    memory.template === stored.template &&
    memory.generation !== stored.generation &&
    (memory.verdict ?? 'Progressing') === 'Progressing' &&
    !(memory.failingSince ?? memory.belowSince ?? memory.outlast ?? memory.rollout)
  );
}

/**
 * An autoscaler may resize a workload every few seconds. Each time its history changes and it is briefly Progressing,
 * which is worth no write. So while nothing else changes, that history is kept here, and is stored once a minute.
 */
export class RoutineScaling {
  /** The inventory as it was judged, and the stored one that it stands in for. */
  private held?: { judged: BundleStatus['inventory']; stored: BundleStatus['inventory'] };
  /** When a new size may next be stored, on the monotonic clock. */
  private quietUntil = 0;

  /** The history to evaluate with. Without the sizes in between, an outage would be taken for a scale-up. */
  history(status: BundleStatus): BundleStatus {
    const { held } = this;
    return held && isDeepStrictEqual(held.stored, status.inventory)
      ? { ...status, inventory: held.judged }
      : status;
  }

  /** For how many milliseconds a report need not be written. Zero unless it differs from the status by routine scaling alone. */
  hold(bundle: Bundle, report: Report, autoscaled: readonly string[], now: number): number {
    const stored = bundle.status?.inventory ?? [];
    const storedOf = new Map(stored.map((entry) => [keyOf(entry), entry]));
    const resized: MemberVerdict[] = [];
    const members = report.members.map((member): MemberVerdict => {
      const { entry, judged } = member;
      const before = autoscaled.includes(keyOf(entry)) ? storedOf.get(keyOf(entry)) : undefined;
      if (!before || !judged || !isResized(before.memory, entry.memory)) return member;
      resized.push(member);
      return {
        entry: { ...entry, memory: before.memory },
        judged: { ...judged, verdict: 'Healthy', result: PASS },
      };
    });
    if (resized.length === 0) return 0;
    const excused = { ...report, members, verdict: verdictOf({ ...report, members }) };
    if (changeBetween(bundle.status, nextStatus(bundle, bundle.request, excused, now)) !== 'none') return 0;

    this.held = { stored, judged: report.members.map(({ entry }) => entry) };
    const progressingSince = Math.min(
      ...resized.flatMap(({ entry: { memory } }) => (memory?.since ? Date.parse(memory.since) : [])),
    );
    const wait =
      progressingSince < Infinity ? progressingSince + QUIET_MS - now : this.quietUntil - performance.now();
    return Math.max(0, wait);
  }

  /** The status has been written, so it holds the history again. */
  onWritten(): void {
    if (this.held) this.quietUntil = performance.now() + QUIET_MS;
    this.held = undefined;
  }
}
