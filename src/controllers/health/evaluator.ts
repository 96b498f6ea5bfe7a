import type { KubeObject, Query } from '../../api/object.js';
import type { Subscriptions } from '../../kube/cache/object-cache.js';
import type { CacheQuery, Snapshot } from '../../kube/cache/view.js';
import { podsOf } from '../../rules/cause/ownership.js';
import { readsObjects, type Probe } from '../../probes/compile.js';
import { evaluate } from '../../probes/evaluate.js';
import type { Context, Result } from '../../rules/result.js';

/** How often a probe that reads `now` is run. */
const CLOCK_PERIOD_MS = 5000;
const OVER_BUDGET_RETRY_MS = 60_000;
/** A probe that runs out of budget on this many objects is not tried on the rest until the next pass. */
const OVER_BUDGET_STRIKES = 3;

/** The results for one object, and everything beyond the object that they rest on. */
export interface Evaluation {
  results: readonly Result[];
  related?: [CacheQuery, Snapshot][];
  objects?: BundleObjects;
  inDoubt?: boolean;
  readsClock?: boolean;
  /** Epoch milliseconds. */
  expiresAt?: number;
}

export interface BundleObjects {
  present: readonly KubeObject[];
  /** No member is unreadable. */
  complete: boolean;
  /** Some are unreadable only until the API server answers. */
  loading: boolean;
}

/** Evaluates objects during one pass over a bundle, reusing what still holds from the pass before. */
export class Evaluator {
  /** How many objects it has evaluated. */
  count = 0;
  private readonly strikes = new Map<string | undefined, number>();

  constructor(
    private probes: readonly Probe[],
    private readonly objects: BundleObjects,
    private readonly subscriptions: Subscriptions,
    private readonly now: number,
  ) {}

  /** Reading the related queries here is also what keeps them subscribed. */
  stillHolds({ related, objects, inDoubt, expiresAt = Infinity }: Evaluation, doubted: boolean): boolean {
    return (
      (inDoubt ?? doubted) === doubted &&
      this.now < expiresAt &&
      (objects ?? this.objects) === this.objects &&
      (related ?? []).every(([query, snapshot]) => this.subscriptions.read(query) === snapshot)
    );
  }

  evaluate(object: KubeObject, doubted: boolean): Evaluation {
    this.count++;
    const evaluation: Evaluation = { results: [] };
    evaluation.results = evaluate(object, this.probes, this.contextFor(evaluation, doubted));
    if (evaluation.objects?.complete === false)
      evaluation.results = evaluation.results.map((each) => this.doubt(each));
    const overBudget = evaluation.results.find((result) => result.overBudget);
    if (overBudget) {
      evaluation.expiresAt = this.now + OVER_BUDGET_RETRY_MS;
      this.strike(overBudget);
    }
    return evaluation;
  }

  private contextFor(evaluation: Evaluation, doubted: boolean): Context {
    const expireAt = (time: number): void => {
      evaluation.expiresAt = Math.min(evaluation.expiresAt ?? Infinity, time);
    };
    const context: Context = {
      complete: true,
      now: () => {
        evaluation.readsClock = true;
        expireAt(this.now + CLOCK_PERIOD_MS);
        return this.now;
      },
      hasPassed: (time) => {
        if (time > this.now) expireAt(time);
        return time <= this.now;
      },
      inDoubt: () => (evaluation.inDoubt = doubted),
      pods: (object) => podsOf(object, context),
      definitionOf: (object) => {
        const query = this.subscriptions.definitionQuery(object);
        return query && context.find(query);
      },
      objects: () => (evaluation.objects = this.objects).present,
      find: <T extends KubeObject>(asked: Query) => {
        const query = { ...asked, whole: !asked.metadataOnly };
        const snapshot = this.subscriptions.read(query);
        (evaluation.related ??= []).push([query, snapshot]);
        return snapshot.state === 'ready' ? (snapshot.objects as T[]) : undefined;
      },
    };
    return context;
  }

  /** A probe over the bundle's objects proves nothing while some of them cannot be seen. */
  private doubt(result: Result): Result {
    const spec = this.probes.find((probe) => probe.spec.name === result.probe)?.spec;
    if (!spec || !readsObjects(spec)) return result;
    const message = 'some objects of the bundle cannot be read';
    return { outcome: 'Unknown', reason: 'ObjectLookupFailure', probe: result.probe, message };
  }

  private strike(result: Result): void {
    const strikes = (this.strikes.get(result.probe) ?? 0) + 1;
    this.strikes.set(result.probe, strikes);
    if (strikes !== OVER_BUDGET_STRIKES) return;
    this.probes = this.probes.map((probe) =>
      probe.spec.name === result.probe ? { spec: probe.spec, run: () => result } : probe,
    );
  }
}
