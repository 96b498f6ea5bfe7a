import { keyOf } from '../../api/object.js';
import type { BundleStatus } from '../../api/types.js';
import { mayAlarm } from '../../health/observation.js';
import { changeBetween, nextStatus } from '../../health/status.js';
import type { Informer } from '../../kube/informer.js';
import type { Probe } from '../../probes/compile.js';
import type { Bundle } from '../bundles.js';
import type { Leadership } from '../controller.js';
import type { StatusWriter } from '../status-writer.js';
import { Observer, type Clients, type Pass } from './observer.js';

const WORDING_INTERVAL_MS = 10_000;
/** How long an alarm about one object waits for others that are still being read. */
const ALARM_PATIENCE_MS = 1000;
/** A conflict usually comes with a change that prompts another pass, but one from an admission webhook does not. */
const CONFLICT_RETRY_MS = 1000;

export interface HealthLoopOptions extends Clients {
  bundles: Informer<Bundle>;
  writer: StatusWriter;
  leadership: Leadership;
  sharedProbesFor(bundle: Bundle): readonly Probe[];
  enqueue(name: string): void;
  /** Whether other bundles are waiting. If so, this one is looked at again after them. */
  yields(name: string): boolean;
  /** A bundle has been looked at with nothing left to load. */
  onWarm(name: string): void;
}

/** What the loop keeps of one bundle between passes. None of it affects a verdict, so none needs to be stored. */
interface Tracked {
  uid: string | undefined;
  observer: Observer;
  /** The install that the cache has been brought level with. */
  installed?: string;
  /** The status that is being written. */
  writing?: BundleStatus;
  /** The members that are being read again from the API server. */
  confirming?: string[];
  /** Since when some verdict has been waiting for an answer, on the monotonic clock. */
  loadingSince?: number;
  /** When the wording may next change, on the monotonic clock. */
  quietUntil?: number;
}

/** From the cache to the status: observes a bundle, judges it, and decides whether that is worth a write. */
export class HealthLoop {
  private readonly tracked = new Map<string, Tracked>();

  constructor(private readonly options: HealthLoopOptions) {}

  async reconcile(name: string, signal: AbortSignal): Promise<number | undefined> {
    const { bundles, leadership } = this.options;
    const bundle = bundles.get(name);
    if (!bundle || bundle.metadata.deletionTimestamp) return this.forget(name);

    const tracked = this.track(bundle);
    const pass = await tracked.observer.observe(
      bundle,
      this.options.sharedProbesFor(bundle),
      Date.now(),
      signal,
    );
    if (pass.awaiting !== 'verdicts') this.options.onWarm(name);
    if (!leadership.isLeader()) return (tracked.confirming = undefined);

    tracked.loadingSince =
      pass.awaiting === 'verdicts' ? (tracked.loadingSince ?? performance.now()) : undefined;
    // At start-up each kind that loads brings another pass, and only an alarm would be written before the last.
    if (pass.awaiting === 'verdicts' && !tracked.confirming && !mayAlarm(pass.observation)) {
      return pass.expiresAt - Date.now();
    }

    const { status, wakeAt } = nextStatus(bundle, bundle.request, pass.observation, Date.now());
    const retryIn = await this.publish(tracked, bundle, status, pass);
    return Math.min(Math.min(wakeAt, pass.expiresAt) - Date.now(), retryIn ?? Infinity);
  }

  /** Whether a change to a bundle is only this loop's own write, which needs no second look. */
  isEcho(bundle: Bundle | undefined): boolean {
    const writing = bundle && this.tracked.get(bundle.metadata.name)?.writing;
    return writing !== undefined && writing === bundle?.status;
  }

  close(): void {
    for (const name of this.tracked.keys()) this.forget(name);
  }

  private forget(name: string): undefined {
    this.tracked.get(name)?.observer.close();
    this.tracked.delete(name);
    this.options.onWarm(name);
  }

  private track({ metadata: { name, uid }, status }: Bundle): Tracked {
    let tracked = this.tracked.get(name);
    if (!tracked || tracked.uid !== uid) {
      tracked?.observer.close();
      tracked = { uid, observer: new Observer(this.options, () => this.options.enqueue(name)) };
      this.tracked.set(name, tracked);
    }
    // The watches may not have delivered what was just applied, and the old objects would pass for the new.
    const { active, target } = status?.install ?? {};
    const installed = target ? undefined : active && `${active.request}/${active.content}`;
    if (installed && installed !== tracked.installed) tracked.observer.refresh('all');
    tracked.installed = installed;
    return tracked;
  }

  /** Writes the status unless it is too soon. Returns when to try again, if no event will prompt that. */
  private async publish(
    tracked: Tracked,
    bundle: Bundle,
    status: BundleStatus,
    pass: Pass,
  ): Promise<number | undefined> {
    const turning = pass.hearsay.size > 0 || tracked.confirming ? turningIn(bundle.status, status) : [];
    // An answer settles the doubt that it was asked for, and no later one.
    const asked = tracked.confirming?.filter((key) => pass.isPending(key) || turning.includes(key));
    tracked.confirming = asked;
    if (!isWorthWritingNow(bundle.status, status, pass)) return undefined;
    const patience = (tracked.loadingSince ?? -Infinity) + ALARM_PATIENCE_MS - performance.now();
    if (patience > 0) return patience;

    const doubts = turning.flatMap((key) => (asked?.includes(key) ? [] : (pass.hearsay.get(key) ?? [])));
    if (doubts.length > 0) {
      tracked.confirming = [...(asked ?? []), ...turning];
      for (const query of new Set(doubts)) tracked.observer.refresh(query);
      return 0;
    }

    const change = changeBetween(bundle.status, status);
    if (change === 'none') return undefined;
    const quietFor = (tracked.quietUntil ?? 0) - performance.now();
    if (change === 'wording' && quietFor > 0) return quietFor;
    // When much fails at once, every alarm comes before any cause.
    if (change === 'wording' && this.options.yields(bundle.metadata.name)) return undefined;
    tracked.writing = status;
    const written = await this.options.writer
      .replace(bundle, status)
      .finally(() => (tracked.writing = undefined));
    if (!written) return CONFLICT_RETRY_MS;
    tracked.confirming = undefined;
    tracked.quietUntil = change === 'wording' ? performance.now() + WORDING_INTERVAL_MS : undefined;
    return undefined;
  }
}

/** Answers that are on their way must not delay an alarm, nor make a restart rewrite what was already right. */
function isWorthWritingNow(
  previous: BundleStatus | undefined,
  next: BundleStatus,
  { awaiting }: Pass,
): boolean {
  if (!awaiting) return true;
  const changed = next.health?.state !== previous?.health?.state;
  return changed && (awaiting === 'causes' || next.health?.state === 'Broken');
}

/** The members that would become Broken, or cease to be. */
function turningIn(previous: BundleStatus | undefined, next: BundleStatus): string[] {
  const broken = (status: BundleStatus | undefined): Set<string> =>
    new Set(status?.inventory?.filter(({ memory }) => memory?.verdict === 'Broken').map(keyOf));
  const [was, is] = [broken(previous), broken(next)];
  return [...was, ...is].filter((key) => was.has(key) !== is.has(key));
}
