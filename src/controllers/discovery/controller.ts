import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../../api/group-by.js';
import {
  BUNDLE_DEPLOYMENTS,
  CONTROLLER_NAME,
  DISCOVERED_FROM_ANNOTATION,
  LIMITS,
  UNINSTALLED_ANNOTATION,
} from '../../api/names.js';
import { nameOfKind } from '../../api/object.js';
import { labelsFor } from '../../api/shard.js';
import { messageOf } from '../../api/text.js';
import { bundleFor, discoveredFrom, namesFor } from '../../discovery/bundles.js';
import { coverageOf, type Coverage } from '../../discovery/coverage.js';
import { findApplications, idOf, type DiscoveryResult, type Found } from '../../discovery/find.js';
import { sortedKinds } from '../../discovery/left-over.js';
import { Moment, timestamp } from '../../health/time.js';
import { inParallel } from '../../install/parallel.js';
import type { Subscriptions } from '../../kube/cache/subscriptions.js';
import { hasCode, ignoreNotFound } from '../../kube/errors.js';
import { failureStandsFor } from '../../kube/fetcher.js';
import { mergePatch } from '../../kube/merge-patch.js';
import { pathOf } from '../../kube/resource.js';
import { patchRequest } from '../../kube/send.js';
import { KINDS_RETRY_MS } from '../../kube/served-kinds.js';
import { WorkQueue } from '../../kube/work-queue.js';
import type { Bundle } from '../../monitor/bundle.js';
import type { Dependencies } from '../dependencies.js';
import { Removals } from './removals.js';
import { Unclaimed } from './unclaimed.js';

/** The whole cluster is one key, so changes are gathered for this long before it is looked at again. */
const GATHER_MS = 250;
const KEY = 'cluster';

/** Whether a change to a bundle could matter to discovery. Most are to the status alone. */
function concernsDiscovery(before: Bundle | undefined, after: Bundle | undefined): boolean {
  const partsOf = ({ metadata: { labels, annotations, deletionTimestamp }, status }: Bundle): unknown => [
    labels,
    annotations,
    deletionTimestamp,
    status?.inventory?.length,
    status?.health?.version,
  ];
  if (!before || !after || before.metadata.generation !== after.metadata.generation) return true;
  return !isDeepStrictEqual(partsOf(before), partsOf(after));
}

/** A Helm record is only a Secret, which any tenant may create. Releases that have a bundle keep it. */
function withinLimit(
  found: readonly Found[],
  existing: ReadonlyMap<string, Bundle>,
): { admitted: Found[]; crowded: string[] } {
  const releases = groupBy(
    found.filter(({ observe }) => observe.helmRelease),
    ({ namespace }) => namespace,
  );
  const counts = groupBy(existing.values(), ({ spec }) => spec.observe?.helmRelease?.namespace ?? '');
  const refused = new Set(
    [...releases].flatMap(([namespace, all]) =>
      all
        .filter((each) => !existing.has(idOf(each)))
        .slice(Math.max(0, LIMITS.namespaceReleases - (counts.get(namespace)?.length ?? 0))),
    ),
  );
  return {
    admitted: found.filter((each) => !refused.has(each)),
    crowded: [...new Set([...refused].map(({ namespace }) => namespace))],
  };
}

/** A kind that cannot be listed just now may well still have its objects. */
function withUnreadKinds(found: Found, { spec }: Bundle, { unread }: DiscoveryResult): Found {
  const { unmanaged } = found.observe;
  const kept = spec.observe?.unmanaged?.kinds?.filter((kind) => unread.has(nameOfKind(kind))) ?? [];
  if (!unmanaged || kept.length === 0) return found;
  const kinds = sortedKinds([...(unmanaged.kinds ?? []), ...kept]);
  return { ...found, observe: { unmanaged: { ...spec.observe?.unmanaged, ...unmanaged, kinds } } };
}

/** Keeps one observing BundleDeployment for each application in the cluster. */
export class DiscoveryController {
  readonly queue: WorkQueue;
  private readonly subscriptions: Subscriptions;
  private readonly removals: Removals;
  private readonly unclaimed = new Unclaimed();
  private lastWarning = '';
  private kindsFailedAt?: number;
  /** As of the last search that had everything loaded. */
  coverage?: Coverage;

  constructor(private readonly deps: Dependencies) {
    const { bundles, cache, leadership } = deps;
    this.removals = new Removals(deps, () => this.schedule());
    this.subscriptions = cache.subscriptions(() => this.schedule());
    this.queue = new WorkQueue({
      ...deps,
      name: 'discovery',
      reconcile: (_key, signal) => this.reconcile(signal),
      workers: 1,
      deadlineMs: 10 * 60_000,
      retry: { firstMs: 500, capMs: 30_000 },
    });
    bundles.onSynced(() => this.schedule());
    bundles.onChange((_name, before, after) => {
      if (concernsDiscovery(before, after) || (before && this.removals.remaining.has(before)))
        this.schedule();
    });
    leadership.onChange(() => this.schedule());
  }

  private schedule(): void {
    this.queue.addAfter(KEY, GATHER_MS);
  }

  private async reconcile(signal: AbortSignal): Promise<number | undefined> {
    const { bundles, leadership } = this.deps;
    if (!bundles.synced) return undefined;
    const [all, moment] = [[...bundles.values()], new Moment(this.deps.clock.now())];
    const others = { handWritten: this.handWritten(), claims: this.unclaimed.claimsFor(all, moment) };
    const kinds = all.flatMap(({ spec }) => spec.observe?.unmanaged?.kinds ?? []);
    const result = findApplications(this.subscriptions, { ...others, moment, kinds });
    this.subscriptions.sweep();
    if (!result.loading) this.coverage = coverageOf(result.places, result.optedOut, result.unread);
    this.retryKinds(result, moment);
    const existing = new Map<string, Bundle>();
    for (const bundle of bundles.values()) {
      const from = discoveredFrom(bundle);
      if (from) existing.set(idOf(from), bundle);
    }
    const { admitted, crowded } = withinLimit(result.found, existing);
    this.warn(result, crowded);
    // Without the namespaces, nothing says which of them have opted out.
    if (!leadership.isLeader() || result.unread.has('namespaces')) return undefined;

    const keep = async (found: Found): Promise<void> => {
      const bundle = existing.get(idOf(found));
      existing.delete(idOf(found));
      // A partial read may lack some of what an application's spec should hold.
      if (result.unread.get(found.source)?.state === 'loading' || (bundle && result.unread.has(found.source)))
        return;
      await (bundle ? this.update(bundle, withUnreadKinds(found, bundle, result)) : this.create(found));
    };

    // One bundle that is refused must not hold up the others.
    const errors: unknown[] = [];
    const attempt = async (step: () => Promise<void>): Promise<void> => {
      signal.throwIfAborted();
      await step().catch((error: unknown) => errors.push(error));
    };
    // Applications that want the same name take turns, so that the first of them gets it.
    const rivals = groupBy(admitted, ({ namespace, name }) => `${namespace}.${name}`);
    await inParallel([...rivals.values()], async (group) => {
      for (const found of group) await attempt(() => keep(found));
    });
    const isDone = await this.removals.removeAll(existing, result, { ...others, moment }, attempt);
    if (errors.length > 0) throw errors[0];
    return isDone ? moment.nextDeadline - this.deps.clock.now() : GATHER_MS;
  }

  /** Looks again just after a failure to read the served kinds has ceased to stand. */
  private retryKinds({ unread }: DiscoveryResult, moment: Moment): void {
    const state = unread.get('custom kinds')?.state;
    if (!state) this.kindsFailedAt = undefined;
    if (state !== 'failed') return;
    const lasted = moment.now - (this.kindsFailedAt ??= moment.now);
    moment.hasLasted(timestamp(moment.now), failureStandsFor(lasted, KINDS_RETRY_MS) + 1000);
  }

  private handWritten(): Bundle[] {
    return [...this.deps.bundles.values()].filter(
      (bundle) => !discoveredFrom(bundle) && !bundle.metadata.deletionTimestamp,
    );
  }

  private warn({ unread }: DiscoveryResult, crowded: string[]): void {
    const warning = [
      ...[...unread].flatMap(([what, why]) => (why.state === 'failed' ? `${what}: ${why.message}` : [])),
      ...crowded.map(
        (namespace) =>
          `the namespace ${namespace} has more than the limit of ${LIMITS.namespaceReleases} Helm releases`,
      ),
    ].join('; ');
    if (warning && warning !== this.lastWarning)
      this.deps.log.warn({ error: warning }, 'discovery cannot read everything');
    this.lastWarning = warning;
  }

  private async create(found: Found): Promise<void> {
    const { transport, bundles, shards, copyLabels, log } = this.deps;
    for (const name of namesFor(found).filter((candidate) => !bundles.get(candidate))) {
      const body = bundleFor(found, name, copyLabels);
      body.metadata.annotations = { [DISCOVERED_FROM_ANNOTATION]: idOf(found) };
      if (shards && !shards.ownerOf(body.metadata))
        body.metadata.labels = { ...labelsFor(shards.own), ...body.metadata.labels };
      try {
        await transport.json({
          method: 'POST',
          path: pathOf(BUNDLE_DEPLOYMENTS),
          query: { fieldManager: CONTROLLER_NAME },
          body,
        });
        return log.info({ name, source: found.source }, 'discovered');
      } catch (error) {
        if (!hasCode(error, 409)) throw new Error(`cannot create the bundle ${name}: ${messageOf(error)}`);
      }
      // The name is another provisioner's, or is ours already and the watch has yet to say so.
      const other = await transport.json<Bundle>({ path: pathOf(BUNDLE_DEPLOYMENTS, { name }) });
      const from = discoveredFrom(other);
      if (from && idOf(from) === idOf(found)) return;
    }
  }

  /** Only `spec.observe` and the copied labels are discovery's. Everything else is the users' to edit. */
  private async update(bundle: Bundle, found: Found): Promise<void> {
    const { transport, copyLabels } = this.deps;
    const { name, resourceVersion, labels: has = {}, annotations } = bundle.metadata;
    const outdated = copyLabels.filter((key) => has[key] !== found.labels[key]);
    const isBack = annotations?.[UNINSTALLED_ANNOTATION] !== undefined;
    if (outdated.length === 0 && !isBack && isDeepStrictEqual(bundle.spec.observe, found.observe)) return;
    const labels = Object.fromEntries(outdated.map((key) => [key, found.labels[key] ?? null]));
    const body = {
      metadata: { resourceVersion, labels, annotations: { [UNINSTALLED_ANNOTATION]: null } },
      spec: { observe: mergePatch(bundle.spec.observe, found.observe) },
    };
    await transport.json(patchRequest(pathOf(BUNDLE_DEPLOYMENTS, { name }), body)).catch(ignoreNotFound);
  }
}
