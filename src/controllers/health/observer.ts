import { setImmediate } from 'node:timers/promises';
import { keyOf, type KubeObject } from '../../api/object.js';
import type { Member, Observation } from '../../health/observation.js';
import { HelmRelease } from '../../inventory/helm-release.js';
import { membershipOf, objectOf, type Membership } from '../../inventory/membership.js';
import type { ObjectCache, Subscriptions } from '../../kube/cache/object-cache.js';
import { isBulky } from '../../kube/cache/trim.js';
import type { CacheQuery } from '../../kube/cache/view.js';
import type { Discovery } from '../../kube/discovery.js';
import type { Transport } from '../../kube/transport.js';
import type { Probe } from '../../probes/compile.js';
import type { Bundle } from '../bundles.js';
import type { Instruments } from '../controller.js';
import { BundleProbes, sameItems } from './bundle-probes.js';
import { Evaluator, type BundleObjects, type Evaluation } from './evaluator.js';
import { Look, type Awaited } from './look.js';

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
  awaiting?: Awaited;
  /** When a result will be out of date with nothing else changing. */
  expiresAt: number;
  /** By member: what to read again before a failure or a recovery is believed, since no fresh event showed it. */
  hearsay: Map<string, CacheQuery | 'all'>;
  /** Whether something is awaited about this object, if only whether it is a member. */
  isPending(key: string): boolean;
}

/** Looks at one bundle through the cache, again and again, evaluating only the objects that have changed. */
export class Observer {
  private readonly subscriptions: Subscriptions;
  private readonly helm: HelmRelease;
  private probes?: BundleProbes;
  private objects: BundleObjects = { present: [], complete: true, loading: false };
  private evaluations = new Map<KubeObject, Evaluation>();
  private readonly seen = new WeakSet<KubeObject>();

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
    const membership = membershipOf(bundle, {
      subscriptions: this.subscriptions,
      helm: this.helm,
      needsWhole: (query) =>
        query.kind === 'CustomResourceDefinition' || (isBulky(query) && probes.couldRead(query)),
    });
    const { members, release, lookupFailures, notes, loading } = membership;
    const evaluator = new Evaluator(probes.all, this.objectsOf(membership), this.subscriptions, now);
    const look = new Look(bundle, evaluator, this.evaluations, this.seen);
    const sighted: Member[] = [];
    let sliceStart = performance.now();
    for (const member of members) {
      sighted.push(look.at(member));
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
      observation: {
        members: sighted,
        release,
        lookupFailures,
        notes,
        probeProblems: probes.problems(members),
      },
      awaiting: loading ? 'verdicts' : look.awaiting,
      expiresAt: look.expiresAt,
      hearsay: look.hearsay,
      isPending: (key) =>
        look.pending.has(key) || (loading && !members.some(({ entry }) => keyOf(entry) === key)),
    };
  }

  /** Reads one query again from the API server, or all of them. */
  refresh(query: CacheQuery | 'all'): void {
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

  private objectsOf({ members, lookupFailures, ...membership }: Membership): BundleObjects {
    const present = members.map(objectOf).filter((object) => object !== undefined);
    const complete =
      lookupFailures.length === 0 && members.every(({ found }) => !found || found.lookup.state === 'ready');
    const loading = membership.loading || members.some(({ found }) => found?.lookup.state === 'loading');
    const last = this.objects;
    if (complete !== last.complete || loading !== last.loading || !sameItems(present, last.present)) {
      this.objects = { present, complete, loading };
    }
    return this.objects;
  }
}
