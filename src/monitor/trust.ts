import { keyOf, NAMESPACES, type Query } from '../api/object.js';
import { discoveredFrom } from '../discovery/bundles.js';
import type { Freshness, Report } from '../engine/report.js';
import type { Subscriptions } from '../kube/cache/subscriptions.js';
import type { Clock } from '../kube/clock.js';
import type { Bundle } from './bundle.js';

/** How long an alarm about one object waits for others that are still being read. */
const ALARM_PATIENCE_MS = 1000;
/** How long a status is left as it is while its objects are being read. After that, they count as Unknown. */
const LOADING_PATIENCE_MS = 70_000;
/** How long the clock stands still for a live read. That outlasts a list that hangs until its watch reconnects. */
const LIVE_READ_MS = 10_000;
/** A bundle that discovery is about to delete raises no alarm for this long. If it is still there then, it tells the truth. */
const REMOVAL_MS = 60_000;
/** How long an alarm waits to learn whether its namespace is being deleted. */
const NAMESPACE_MS = 3000;

export type Watches = Pick<
  Subscriptions,
  'read' | 'fetch' | 'definitionQuery' | 'refresh' | 'sweep' | 'close'
>;

/** Why a report is not believed yet, and when to evaluate again if no event will prompt that. */
export type Doubt = [reason: string, retryIn?: number];

/**
 * Decides when a report from watches may be believed. Watches can lag, stall, and overtake each other. This waits for
 * nothing itself: it asks the cache to read again, and says when to come back.
 */
export class Trust {
  /** The last install of ours, and the revision that another installer last deployed. */
  private installed?: string;
  private deployed?: string;
  /** The members that are being read again from the API server. */
  private confirming?: string[];
  /** When they were first asked for, in epoch milliseconds. */
  private confirmingSince?: number;
  private loadingSince?: number;
  /** For a new alarm that may be an uninstall: when it was first held, and when its namespace was asked for again. */
  private uninstall: { heldAt?: number; askedAt?: number } = {};

  constructor(
    private readonly watches: Watches,
    private readonly clock: Clock,
  ) {}

  /** To be called before each evaluation. */
  prepare(bundle: Bundle): void {
    // The watches may not have delivered what was just applied, and the old objects must not be judged in its place.
    const { active, target } = bundle.status?.install ?? {};
    const installed = target ? undefined : active && `${active.request}/${active.content}`;
    if (installed && installed !== this.installed) this.watches.refresh('all');
    this.installed = installed;
    // This keeps the namespace in the cache, so that an alarm needs no request for it.
    const namespace = namespaceOf(bundle);
    if (namespace) this.watches.read(namespace);
  }

  /**
   * The time to judge by. A live read shows the objects as they were when it was asked for. By the time that its slowest
   * answer comes, a Lease in the first one may look expired, though it has been renewed since.
   */
  asOf(now: number): number {
    const { confirmingSince = now } = this;
    return now - confirmingSince < LIVE_READ_MS ? Math.min(confirmingSince, now) : now;
  }

  /** `bundle` has the status that the report would replace. */
  doubt(bundle: Bundle, report: Report & Freshness): Doubt | undefined {
    const unread = this.newRevision(report) ?? this.unconfirmed(bundle, report);
    if (!unread) this.confirmingSince = undefined;
    const doubt = unread ?? this.uninstalling(bundle, report);
    if (!doubt) this.confirming = undefined;
    return doubt;
  }

  reset(): void {
    this.confirming = this.confirmingSince = this.loadingSince = undefined;
    this.uninstall = {};
  }

  /** Another installer's record of a new revision can arrive before the objects that it applied. */
  private newRevision({ record }: Report): Doubt | undefined {
    if (record?.state !== 'ready' || record.result.outcome !== 'Pass') return undefined;
    const { deployed = record.revision } = this;
    this.deployed = record.revision;
    if (deployed === record.revision) return undefined;
    this.watches.refresh('all');
    return ["the new revision's objects are read first", 0];
  }

  private unconfirmed(bundle: Bundle, report: Report & Freshness): Doubt | undefined {
    const { needsLiveRead, loading, verdict } = report;
    const now = this.clock.monotonic();
    const flipping = needsLiveRead.size > 0 || this.confirming ? flippingIn(bundle, report) : [];
    // A live read confirms only the change of verdict that prompted it. A later change needs another read.
    const asked = (this.confirming = this.confirming?.filter(
      (key) => report.isLoading(key) || flipping.includes(key),
    ));
    this.loadingSince = loading === 'verdicts' ? (this.loadingSince ?? now) : undefined;
    // What is still loading must not delay an alarm, nor make a restart rewrite what was already right.
    const isNews =
      verdict !== bundle.status?.health?.state ||
      (loading === 'causes' && flippingIn(bundle, report).length > 0);
    const urgent = isNews && (loading === 'causes' || verdict === 'Broken');
    if (loading === 'causes' && !urgent) return ['the causes are still loading'];
    const wait = (this.loadingSince ?? -Infinity) + (urgent ? ALARM_PATIENCE_MS : LOADING_PATIENCE_MS) - now;
    if (wait > 0) return [`${urgent ? 'other objects' : 'the verdicts'} are still loading`, wait];

    const queries = flipping.flatMap((key) => (asked?.includes(key) ? [] : (needsLiveRead.get(key) ?? [])));
    if (queries.length === 0) return undefined;
    this.confirming = [...(asked ?? []), ...flipping];
    this.confirmingSince ??= this.clock.now();
    for (const query of new Set(queries)) this.watches.refresh(query);
    return ['no event showed this change, so the API server is asked first', 0];
  }

  /** Tells the uninstall of a discovered application from an outage. */
  private uninstalling(bundle: Bundle, report: Report & Freshness): Doubt | undefined {
    const isAlarm = report.verdict === 'Broken' && bundle.status?.health?.state !== 'Broken';
    const namespace = isAlarm && namespaceOf(bundle);
    if (!namespace) return void (this.uninstall = {});
    const now = this.clock.monotonic();
    const holdUntil = (end: number): Doubt | undefined =>
      now < end ? ['it may be being uninstalled', end - now] : undefined;
    const snapshot = this.watches.read(namespace);
    const namespaceGone =
      snapshot.state === 'ready' && snapshot.objects.every(({ metadata }) => metadata.deletionTimestamp);
    // With its installer's record gone, what is still being read may well be gone too.
    const mayHaveVanished =
      report.record?.state === 'absent' && report.self.verdict === 'Broken' && report.loading === 'verdicts';
    if (report.vanished || mayHaveVanished || namespaceGone)
      return holdUntil((this.uninstall.heldAt ??= now) + REMOVAL_MS);
    if (!reportsDeletion(report)) return undefined;
    // The deletion of a namespace's objects can arrive before the event that says the namespace is going.
    if (this.uninstall.askedAt === undefined) this.watches.refresh(namespace);
    else if (snapshot.state !== 'loading') return undefined;
    return holdUntil((this.uninstall.askedAt ??= now) + NAMESPACE_MS);
  }
}

/** The query for the namespace of a discovered application. */
function namespaceOf(bundle: Bundle): Query | undefined {
  const from = discoveredFrom(bundle);
  return from?.namespace ? { ...NAMESPACES, name: from.namespace } : undefined;
}

/** The members that would become Broken, or cease to be. */
function flippingIn({ status }: Bundle, { members }: Report): string[] {
  const was = new Set(status?.inventory?.filter(({ memory }) => memory?.verdict === 'Broken').map(keyOf));
  const is = new Set(
    members.filter(({ judged }) => judged?.verdict === 'Broken').map(({ entry }) => keyOf(entry)),
  );
  return [...was, ...is].filter((key) => was.has(key) !== is.has(key));
}

function reportsDeletion({ members, self }: Report): boolean {
  return [self, ...members.map(({ judged }) => judged)].some(
    (judged) => judged?.verdict === 'Broken' && judged.result.causes?.[0]?.reason === 'Deleted',
  );
}
