import { setImmediate } from 'node:timers/promises';
import { keyOf, type KubeObject } from '../../api/object.js';
import type { InventoryEntry, ObjectSelector } from '../../api/types.js';
import type { Member, Observation } from '../../health/observation.js';
import { isExpiring, sightingOf } from '../../health/sighting.js';
import { HelmRelease, releaseQuery } from '../../inventory/helm-release.js';
import { describeUnread, membershipOf, type Listed } from '../../inventory/membership.js';
import type { ObjectCache, Subscriptions } from '../../kube/cache/object-cache.js';
import { isBulky } from '../../kube/cache/trim.js';
import type { CacheQuery } from '../../kube/cache/view.js';
import type { Discovery } from '../../kube/discovery.js';
import type { Transport } from '../../kube/transport.js';
import type { Probe } from '../../probes/compile.js';
import { selects } from '../../probes/selector.js';
import type { Bundle } from '../bundles.js';
import type { Instruments } from '../controller.js';
import { BundleProbes, couldSelectRef, objectOf, sameItems } from './bundle-probes.js';
import { Evaluator, type BundleObjects, type Evaluation } from './evaluator.js';

/** A large bundle gives way to other work this often. */
const SLICE_MS = 10;

export interface Clients {
  transport: Transport;
  discovery: Discovery;
  cache: ObjectCache;
  instruments: Pick<Instruments, 'evaluated'>;
}

/** One look at a bundle. */
export interface Pass {
  observation: Observation;
  /** What has been asked of the API server and not yet answered: what verdicts rest on, or only their causes. */
  awaiting?: 'verdicts' | 'causes';
  /** When a result will be out of date with nothing else changing. */
  expiresAt: number;
  /** By member: what to read again before a failure or a recovery is believed, since no fresh event showed it. */
  hearsay: Map<string, CacheQuery>;
  /** Whether something is awaited about this object, if only whether it is a member. */
  isPending(key: string): boolean;
}

/** Looks at one bundle through the cache, again and again, evaluating only the objects that have changed. */
export class Observer {
  private readonly subscriptions: Subscriptions;
  private readonly helm: HelmRelease;
  private probes?: BundleProbes;
  private objects: BundleObjects = { present: [], complete: true };
  private evaluations = new Map<KubeObject, Evaluation>();

  constructor(
    private readonly clients: Clients,
    notify: () => void,
  ) {
    this.subscriptions = clients.cache.subscriptions(notify);
    this.helm = new HelmRelease(clients, this.subscriptions, notify);
  }

  async observe(
    bundle: Bundle,
    sharedProbes: readonly Probe[],
    now: number,
    signal: AbortSignal,
  ): Promise<Pass> {
    const probes = this.probesOf(bundle, sharedProbes);
    const { members, release, lookupFailures, notes, loading } = membershipOf(bundle, {
      subscriptions: this.subscriptions,
      helm: this.helm,
      needsWhole: (query) =>
        query.kind === 'CustomResourceDefinition' || (isBulky(query) && probes.couldRead(query)),
    });
    const evaluator = new Evaluator(
      probes.all,
      this.objectsOf(members, lookupFailures),
      this.subscriptions,
      now,
    );
    const look = new Look(bundle, evaluator, this.evaluations);
    const seen: Member[] = [];
    let sliceStart = performance.now();
    for (const member of members) {
      seen.push(look.at(member));
      if (performance.now() - sliceStart < SLICE_MS) continue;
      await setImmediate();
      signal.throwIfAborted();
      sliceStart = performance.now();
    }
    this.clients.instruments.evaluated(evaluator.count);
    this.evaluations = look.evaluations;
    this.subscriptions.sweep();
    if (!bundle.spec.observe?.helmRelease) this.helm.close();
    return {
      observation: { members: seen, release, lookupFailures, notes, probeProblems: probes.problems(members) },
      awaiting: loading ? 'verdicts' : look.awaiting,
      expiresAt: look.expiresAt,
      hearsay: look.hearsay,
      isPending: (key) =>
        look.pending.has(key) || (loading && !members.some(({ entry }) => keyOf(entry) === key)),
    };
  }

  /** Reads one query again from the API server, or all of them. */
  refresh(query?: CacheQuery): void {
    this.subscriptions.refresh(query);
  }

  close(): void {
    this.subscriptions.close();
    this.helm.close();
  }

  private probesOf({ spec }: Bundle, shared: readonly Probe[]): BundleProbes {
    if (this.probes?.isMadeOf(spec.health?.probes, shared)) return this.probes;
    this.evaluations.clear();
    return (this.probes = new BundleProbes(spec.health?.probes, shared));
  }

  private objectsOf(members: readonly Listed[], lookupFailures: readonly string[]): BundleObjects {
    const present = members.map(objectOf).filter((object) => object !== undefined);
    const complete =
      lookupFailures.length === 0 && members.every(({ found }) => !found || found.lookup.state === 'ready');
    if (complete !== this.objects.complete || !sameItems(present, this.objects.present)) {
      this.objects = { present, complete };
    }
    return this.objects;
  }
}

/** Turns the members of one pass into sightings, noting what is still awaited and what should be confirmed. */
class Look {
  readonly evaluations = new Map<KubeObject, Evaluation>();
  readonly hearsay = new Map<string, CacheQuery>();
  readonly pending = new Set<string>();
  awaiting: Pass['awaiting'];
  expiresAt = Infinity;

  constructor(
    private readonly bundle: Bundle,
    private readonly evaluator: Evaluator,
    private readonly earlier: ReadonlyMap<KubeObject, Evaluation>,
  ) {}

  at({ entry, found }: Listed): Member {
    if (!found) return { entry };
    const { query, lookup } = found;
    const { health, observe } = this.bundle.spec;
    const ignored = isIgnored(health?.ignore, entry, lookup.state === 'ready' ? lookup.object : undefined);
    if (lookup.state !== 'ready') {
      if (lookup.state === 'loading') this.await(entry, 'verdicts');
      return { entry, ignored, sighting: { state: 'unreadable', message: describeUnread(lookup) } };
    }

    // A Job can finish and be removed between two passes; its last state is its result.
    const object =
      lookup.object ?? (lookup.removed && isExpiring(lookup.removed) ? lookup.removed : undefined);
    if (!object) {
      // Helm deletes what an upgrade drops, and word of that can overtake word of the upgrade.
      const release = entry.observed === 'helmRelease' && observe?.helmRelease;
      if (release) this.hearsay.set(keyOf(entry), releaseQuery(release));
      else if (!lookup.removed) this.hearsay.set(keyOf(entry), query);
      return { entry, ignored, sighting: { state: 'absent', deleted: lookup.removed !== undefined } };
    }
    if (ignored) return { entry, ignored, sighting: sightingOf(object, []) };

    const { results, related, expiresAt } = this.evaluationOf(object);
    // A verdict that changes while its object does not may only show what a stalled watch has failed to tell us.
    const atStake = entry.memory?.verdict === 'Broken' || results.some(({ outcome }) => outcome !== 'Pass');
    if ((atStake && this.earlier.has(object)) || expiresAt) this.hearsay.set(keyOf(entry), query);
    if (related?.some(([, snapshot]) => snapshot.state === 'loading')) {
      // With no history, the verdict itself rests on the pods' timestamps.
      const firstSight = entry.observed && entry.memory?.uid === undefined;
      const undecided = firstSight || results.some(({ reason }) => reason === 'ObjectLookupFailure');
      this.await(entry, undecided ? 'verdicts' : 'causes');
      if (firstSight)
        return { entry, sighting: { state: 'unreadable', message: describeUnread({ state: 'loading' }) } };
    }
    return { entry, sighting: sightingOf(object, results) };
  }

  private await(entry: InventoryEntry, what: Pass['awaiting']): void {
    this.pending.add(keyOf(entry));
    if (this.awaiting !== 'verdicts') this.awaiting = what;
  }

  private evaluationOf(object: KubeObject): Evaluation {
    const earlier = this.earlier.get(object);
    const evaluation =
      earlier && this.evaluator.stillHolds(earlier) ? earlier : this.evaluator.evaluate(object);
    this.evaluations.set(object, evaluation);
    this.expiresAt = Math.min(this.expiresAt, evaluation.expiresAt ?? Infinity);
    return evaluation;
  }
}

function isIgnored(
  ignore: ObjectSelector[] | undefined,
  entry: InventoryEntry,
  object: KubeObject | undefined,
): boolean {
  return (ignore ?? []).some((selector) => {
    if (object) return selects(selector, object);
    // The labels went with the object, so what was known of it stands.
    const byLabel = selector.matchLabels ?? selector.matchExpressions;
    return couldSelectRef(selector, entry) && (!byLabel || entry.memory?.ignored === true);
  });
}
