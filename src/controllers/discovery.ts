import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../api/group-by.js';
import { BUNDLE_DEPLOYMENTS, CONTROLLER_NAME, DISCOVERED_FROM_ANNOTATION } from '../api/names.js';
import { labelsFor } from '../api/shard.js';
import { messageOf } from '../api/text.js';
import { bundleFor, discoveredFrom, namesFor } from '../discovery/bundles.js';
import { findApplications, idOf, type DiscoveryResult, type Found } from '../discovery/find.js';
import { inParallel } from '../install/parallel.js';
import type { Subscriptions } from '../kube/cache/subscriptions.js';
import { hasCode, ignoreNotFound } from '../kube/errors.js';
import { mergePatch } from '../kube/merge-patch.js';
import { MERGE_PATCH, pathOf } from '../kube/resource.js';
import type { Bundle } from './bundles.js';
import type { Shared } from './caches.js';
import type { Controller } from './controller.js';
import { handWrittenIn, REMOVAL_MS, type Uninstalls } from './uninstalls.js';
import { WorkQueue } from './work-queue.js';

/** The whole cluster is one key, so changes are gathered for this long before it is looked at again. */
const GATHER_MS = 250;
const KEY = 'cluster';

/** Keeps one observing BundleDeployment for each application in the cluster. */
export class DiscoveryController implements Controller {
  readonly queue: WorkQueue;
  private readonly subscriptions: Subscriptions;
  private gathering?: NodeJS.Timeout;
  /** Bundles that were checked in exactly this state, and whose objects are still there without their record. */
  private readonly remaining = new WeakSet<Bundle>();
  private lastWarning = '';

  constructor(
    private readonly shared: Shared,
    private readonly uninstalls: Uninstalls,
  ) {
    const { bundles, cache, leadership, instruments, log } = shared;
    this.subscriptions = cache.subscriptions(() => this.schedule());
    this.queue = new WorkQueue({
      name: 'discovery',
      reconcile: (_key, signal) => this.reconcile(signal),
      workers: 1,
      deadlineMs: 10 * 60_000,
      retry: { firstMs: 500, capMs: 30_000 },
      instruments,
      log,
    });
    bundles.onSynced(() => this.schedule());
    bundles.onChange(() => this.schedule());
    uninstalls.onFound = (): void => this.schedule();
    leadership.onChange(() => this.schedule());
  }

  async run(signal: AbortSignal): Promise<void> {
    await this.queue.run(signal);
    clearTimeout(this.gathering);
    this.subscriptions.close();
  }

  liveness(): string | undefined {
    return this.queue.liveness();
  }

  private schedule(): void {
    this.gathering ??= setTimeout(() => {
      this.gathering = undefined;
      this.queue.add(KEY);
    }, GATHER_MS);
  }

  private async reconcile(signal: AbortSignal): Promise<number | undefined> {
    const { bundles, leadership } = this.shared;
    if (!bundles.synced) return undefined;
    const result = findApplications(this.subscriptions, { handWritten: handWrittenIn(bundles) });
    this.subscriptions.sweep();
    this.warn(result);
    // Without the namespaces, nothing says which of them have opted out.
    if (!leadership.isLeader() || result.unread.has('namespaces')) return undefined;

    const existing = new Map<string, Bundle>();
    for (const bundle of bundles.values()) {
      const from = discoveredFrom(bundle);
      if (from) existing.set(idOf(from), bundle);
    }
    const keep = async (found: Found): Promise<void> => {
      const bundle = existing.get(idOf(found));
      existing.delete(idOf(found));
      // A partial read may lack some of what an application's spec should hold.
      if (result.unread.get(found.source)?.state === 'loading' || (bundle && result.unread.has(found.source)))
        return;
      await (bundle ? this.update(bundle, found) : this.create(found));
    };

    // One bundle that is refused must not hold up the others.
    const errors: unknown[] = [];
    const attempt = async (step: () => Promise<void>): Promise<void> => {
      signal.throwIfAborted();
      await step().catch((error: unknown) => errors.push(error));
    };
    // Applications that want the same name take turns, so that the first of them gets it.
    const rivals = groupBy(result.found, ({ namespace, name }) => `${namespace}.${name}`);
    await inParallel([...rivals.values()], async (group) => {
      for (const found of group) await attempt(() => keep(found));
    });
    for (const [id, bundle] of existing) await attempt(() => this.remove(bundle, result, id));
    if (errors.length > 0) throw errors[0];
    return undefined;
  }

  private warn({ unread }: DiscoveryResult): void {
    const warning = [...unread]
      .flatMap(([what, why]) => (why.state === 'failed' ? `${what}: ${why.message}` : []))
      .join('; ');
    if (warning && warning !== this.lastWarning)
      this.shared.log.warn({ error: warning }, 'discovery cannot read everything');
    this.lastWarning = warning;
  }

  private async create(found: Found): Promise<void> {
    const { transport, bundles, shards, copyLabels, log } = this.shared;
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
    const { transport, copyLabels } = this.shared;
    const { name, resourceVersion, labels: has = {} } = bundle.metadata;
    const outdated = copyLabels.filter((key) => has[key] !== found.labels[key]);
    if (outdated.length === 0 && isDeepStrictEqual(bundle.spec.observe, found.observe)) return;
    const labels = Object.fromEntries(outdated.map((key) => [key, found.labels[key] ?? null]));
    const body = {
      metadata: { resourceVersion, labels },
      spec: { observe: mergePatch(bundle.spec.observe, found.observe) },
    };
    await transport
      .json({
        method: 'PATCH',
        path: pathOf(BUNDLE_DEPLOYMENTS, { name }),
        query: { fieldManager: CONTROLLER_NAME },
        headers: MERGE_PATCH,
        body,
      })
      .catch(ignoreNotFound);
  }

  private async remove(bundle: Bundle, { passedOver, unread }: DiscoveryResult, id: string): Promise<void> {
    const { name, uid, resourceVersion, deletionTimestamp } = bundle.metadata;
    const unsure = unread.has(discoveredFrom(bundle)?.source ?? '') || this.remaining.has(bundle);
    if (deletionTimestamp || (unsure && !passedOver.has(id))) return;
    if (!passedOver.has(id) && !(await this.uninstalls.confirm(bundle))) {
      this.remaining.add(bundle);
      return void setTimeout(() => this.remaining.delete(bundle) && this.schedule(), REMOVAL_MS / 4).unref();
    }
    const request = {
      path: pathOf(BUNDLE_DEPLOYMENTS, { name }),
      body: { preconditions: { uid, resourceVersion } },
    };
    await this.shared.transport.json({ method: 'DELETE', ...request }).catch(ignoreNotFound);
    this.shared.log.info({ name }, 'no longer discovered');
  }
}
