import { keyOf, type KubeObject } from '../../api/object.js';
import type { InventoryEntry, ObjectSelector } from '../../api/types.js';
import { isInDoubt } from '../../health/judge.js';
import type { Member } from '../../health/observation.js';
import { isExpiring, sightingOf } from '../../health/sighting.js';
import { releaseQuery } from '../../inventory/helm-release.js';
import { describeUnread, type Listed } from '../../inventory/membership.js';
import type { CacheQuery } from '../../kube/cache/view.js';
import { couldSelectRef, selects } from '../../probes/selector.js';
import type { Bundle } from '../bundles.js';
import { Evaluator, type Evaluation } from './evaluator.js';

/** What has been asked of the API server and not yet answered: what verdicts rest on, or only their causes. */
export type Awaited = 'verdicts' | 'causes';

/** Turns the members of one pass into sightings, noting what is still awaited and what should be confirmed. */
export class Look {
  readonly evaluations = new Map<KubeObject, Evaluation>();
  readonly hearsay = new Map<string, CacheQuery | 'all'>();
  readonly pending = new Set<string>();
  awaiting?: Awaited;
  expiresAt = Infinity;

  constructor(
    private readonly bundle: Bundle,
    private readonly evaluator: Evaluator,
    private readonly earlier: ReadonlyMap<KubeObject, Evaluation>,
    /** Each state of an object that any pass has met, even if those since could not read it. */
    private readonly seen: WeakSet<KubeObject>,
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

    const news = this.isNews(lookup.object ?? lookup.removed);
    // A Job can finish and be removed between two passes; its last state is its result.
    const object =
      lookup.object ?? (lookup.removed && isExpiring(lookup.removed) ? lookup.removed : undefined);
    if (!object) {
      // Helm deletes what an upgrade drops, and word of that can overtake word of the upgrade.
      const release = entry.observed === 'helmRelease' && observe?.helmRelease;
      if (release) this.hearsay.set(keyOf(entry), releaseQuery(release));
      else if (!news) this.hearsay.set(keyOf(entry), query);
      return { entry, ignored, sighting: { state: 'absent', deleted: lookup.removed !== undefined } };
    }
    if (ignored) return { entry, ignored, sighting: sightingOf(object, []) };

    const { results, related, objects, readsClock } = this.evaluationOf(object, isInDoubt(entry.memory));
    // A verdict that changes while its object does not may only show what a stalled watch has failed to tell us.
    const atStake = entry.memory?.verdict === 'Broken' || results.some(({ outcome }) => outcome !== 'Pass');
    if ((atStake && !news) || readsClock) this.hearsay.set(keyOf(entry), objects ? 'all' : query);
    // Otherwise members that read each other would take turns at being confirmed, for ever.
    if (objects?.loading) this.await(entry, 'verdicts');
    if (related?.some(([, snapshot]) => snapshot.state === 'loading')) {
      // With no history, the verdict itself rests on the pods' timestamps.
      const firstSight = entry.observed && entry.memory?.uid === undefined;
      // A good status proves nothing yet either: the pods may be crash-looping.
      const unseen =
        firstSight ||
        entry.memory?.verdict === 'Broken' ||
        results.every(({ outcome }) => outcome === 'Pass');
      const undecided = unseen || results.some(({ reason }) => reason === 'ObjectLookupFailure');
      this.await(entry, undecided ? 'verdicts' : 'causes');
      if (unseen)
        return { entry, sighting: { state: 'unreadable', message: describeUnread({ state: 'loading' }) } };
    }
    return { entry, sighting: sightingOf(object, results) };
  }

  private isNews(object: KubeObject | undefined): boolean {
    if (!object || this.seen.has(object)) return false;
    this.seen.add(object);
    return true;
  }

  private await(entry: InventoryEntry, what: Awaited): void {
    this.pending.add(keyOf(entry));
    if (this.awaiting !== 'verdicts') this.awaiting = what;
  }

  private evaluationOf(object: KubeObject, doubted: boolean): Evaluation {
    const earlier = this.earlier.get(object);
    const evaluation =
      earlier && this.evaluator.stillHolds(earlier, doubted)
        ? earlier
        : this.evaluator.evaluate(object, doubted);
    this.evaluations.set(object, evaluation);
    // Once its verdict is stored, another pass lets go of the pods of a workload that is well.
    if (evaluation.inDoubt && evaluation.results[0]?.outcome === 'Pass')
      this.expiresAt = Math.min(this.expiresAt, Date.now() + 1000);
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
