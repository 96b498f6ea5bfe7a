import { isDeepStrictEqual } from 'node:util';
import { sourceOf } from '../../api/bundle.js';
import { BUNDLE_DEPLOYMENTS, LIMITS } from '../../api/names.js';
import { describeRef, keyOf } from '../../api/object.js';
import { messageOf, printable, truncate } from '../../api/text.js';
import type { BundleDeployment, BundleStatus, InstallRecord, Revision } from '../../api/types.js';
import { ObjectLocks } from '../../install/object-locks.js';
import { ContentStore } from '../../install/content-store.js';
import { Installer, recreatable } from '../../install/installer.js';
import { ObjectClient } from '../../install/object-client.js';
import type { Owner } from '../../install/ownership.js';
import { ignoreNotFound } from '../../kube/errors.js';
import { pathOf } from '../../kube/resource.js';
import type { Bundle } from '../bundles.js';
import type { Shared } from '../caches.js';
import { RecordError } from '../status-writer.js';
import { isInterrupted } from '../work-queue.js';
import { hasRukPakFinalizer, removeRukPakFinalizers } from './rukpak.js';
import { SourceWatch } from './source-watch.js';
import { UnpackError, Versions } from './versions.js';

/** A recreated object can be deleted again before the health loop sees it. The status does not change then, so poll. */
const RECREATE_CHECK_MS = 5000;

export interface InstallLoopOptions extends Shared {
  enqueue(name: string): void;
}

/** What one reconcile of one bundle works with. */
interface Context {
  bundle: Bundle;
  owner: Owner;
  installer: Installer;
  versions: Versions;
  signal: AbortSignal;
  record(change: (install: InstallRecord) => InstallRecord): Promise<unknown>;
  /** The record as the API server has it now. */
  reread(): Promise<InstallRecord>;
}

function toRecreate({ spec, status }: Bundle): ReturnType<typeof recreatable> {
  return spec.recreateDeleted === false || !status?.install?.active ? [] : recreatable(status.inventory);
}

/** Makes the cluster hold what a bundle's source holds. It keeps `status.install`; the health loop reports on it. */
export class InstallLoop {
  private readonly store: ContentStore;
  private readonly sources: SourceWatch;
  private readonly locks = new ObjectLocks();

  constructor(private readonly options: InstallLoopOptions) {
    this.store = new ContentStore(options.transport, options.namespace);
    this.sources = new SourceWatch(options.cache, options.namespace, (name) => options.enqueue(name));
    options.leadership.onChange(() => this.store.forget());
  }

  /** Whether a change to a bundle aborts the running reconcile, needs another, or, like most, needs nothing. */
  classifyChange(before: Bundle | undefined, after: Bundle | undefined): 'restart' | 'enqueue' | undefined {
    if (!before || !after || before.request !== after.request) return 'restart';
    if (before.metadata.deletionTimestamp !== after.metadata.deletionTimestamp) return 'restart';
    if (hasRukPakFinalizer(after) || (before.status?.install && !after.status?.install)) return 'enqueue';
    const missing = toRecreate(after).map(keyOf);
    return missing.length > 0 && !isDeepStrictEqual(missing, toRecreate(before).map(keyOf))
      ? 'enqueue'
      : undefined;
  }

  /** Each source host has its own workers, and so do retries, so a hung host or a failing bundle delays no others. */
  laneOf(name: string, failing: boolean): string {
    const bundle = this.options.bundles.get(name);
    const source =
      bundle?.request === bundle?.status?.install?.active?.request
        ? undefined
        : bundle && sourceOf(bundle.spec);
    const address = source?.image?.ref ?? source?.git?.repository ?? source?.http?.url ?? '';
    return `${failing ? 'retry' : 'first'} ${address.replace(/^\w+:\/\//, '').split('/')[0]}`;
  }

  async reconcile(name: string, signal: AbortSignal): Promise<number | undefined> {
    const { bundles, leadership, observeOnly, transport } = this.options;
    const bundle = leadership.isLeader() ? bundles.get(name) : undefined;
    if (bundle && hasRukPakFinalizer(bundle) && !observeOnly)
      await removeRukPakFinalizers(transport, bundle, signal);
    if (!bundle?.request || bundle.metadata.deletionTimestamp) this.sources.forget(name);
    if (!bundle) this.store.forget(name);
    if (!bundle || bundle.metadata.deletionTimestamp) return undefined;

    const context = this.contextFor(bundle, signal);
    if (observeOnly) return this.decline(context);
    if (!bundle.request) return this.release(context);
    // A failure to recreate must not block an upgrade, nor the reverse.
    const [recreated] = await Promise.allSettled([this.recreate(context)]);
    await this.converge(context, bundle.request);
    if (recreated.status === 'rejected') throw recreated.reason;
    return recreated.value;
  }

  private async converge(context: Context, request: string): Promise<void> {
    const { bundle, owner, installer, versions, signal } = context;
    const { active, target, failure } = bundle.status?.install ?? {};
    const sourceHash = this.sources.hashOf(bundle);
    if (sourceHash === undefined) return;
    const inPlace = !target && active?.request === request;
    if (inPlace && active.source === sourceHash) {
      if (failure) await context.record((install) => ({ ...install, failure: undefined }));
      return this.discardAllBut(context, active.content);
    }

    let revision: Revision | undefined;
    try {
      const next = await versions.wanted(request, sourceHash);
      revision = next.revision;
      if (inPlace && active.content === revision.content) {
        await context.record(({ note }) => ({ active: revision, note }));
      } else {
        await installer.install(next, active && (await versions.installed(active)));
        this.options.log.info({ name: owner.name, content: revision.content }, 'installed');
      }
    } catch (error) {
      if (!(error instanceof RecordError) && !isInterrupted(signal))
        await this.recordFailure(bundle, request, error, revision);
      throw error;
    }
    await this.discardAllBut(context, revision.content);
  }

  private async discardAllBut(context: Context, content: string): Promise<void> {
    if (!(await this.store.hasOtherVersions(context.owner, content))) return;
    const { active, target } = await context.reread();
    if (active?.content === content && !target)
      await this.store.discard(context.owner, content, context.signal);
  }

  private async recordFailure(
    bundle: Bundle,
    request: string,
    error: unknown,
    target: Revision | undefined,
  ): Promise<void> {
    const message = truncate(printable(messageOf(error)), LIMITS.messageBytes);
    const failure = { request, step: error instanceof UnpackError ? 'Unpack' : 'Apply', message } as const;
    // The failure may be that the reconcile timed out, so this write needs a signal of its own.
    await this.contextFor(bundle, AbortSignal.timeout(20_000)).record((install) => ({
      ...install,
      target: target ?? install.target,
      failure,
    }));
  }

  private async recreate(context: Context): Promise<number | undefined> {
    const { bundle, installer, versions } = context;
    const missing = toRecreate(bundle);
    const active = bundle.status?.install?.active;
    if (missing.length === 0 || !active) return undefined;
    if (!isDeepStrictEqual((await context.reread()).active, active)) return RECREATE_CHECK_MS;
    const installed = await versions.installed(active);
    if (!installed)
      throw new Error("cannot recreate deleted objects: the installed version's content is lost");
    const objects = (await installer.recreate(missing, installed)).map(describeRef);
    if (objects.length > 0)
      this.options.log.info({ name: bundle.metadata.name, objects }, 'recreated deleted objects');
    return RECREATE_CHECK_MS;
  }

  private async release(context: Context): Promise<undefined> {
    const { bundle, owner, installer, signal } = context;
    if (!bundle.status?.install) return;
    // The cache may be stale. If the spec has a source again, this read updates the cache, which aborts the reconcile.
    await context.reread();
    await this.store.discard(owner, undefined, signal);
    await installer.release(bundle.status.inventory);
  }

  private async decline(context: Context): Promise<undefined> {
    const { request, status } = context.bundle;
    if (!request || (status?.install?.active?.request === request && !status.install.target)) return;
    const message =
      'the controller runs with --observe-only, so it installs nothing; use spec.observe instead of a source';
    await context.record((install) => ({ ...install, failure: { request, step: 'Apply', message } }));
  }

  /** Asks the API server, since the cache leaves out the bundles of other provisioners. */
  private async isInstalling(name: string, signal: AbortSignal): Promise<boolean> {
    const request = { path: pathOf(BUNDLE_DEPLOYMENTS, { name }), signal };
    const other = await this.options.transport.json<BundleDeployment>(request).catch(ignoreNotFound);
    return other !== undefined && sourceOf(other.spec) !== undefined;
  }

  private contextFor(bundle: Bundle, signal: AbortSignal): Context {
    const { transport, discovery, writer, namespace } = this.options;
    const { metadata, spec } = bundle;
    const { name, uid = '' } = metadata;
    const owner = { name, uid, adopt: spec.adopt ?? false, deleteAll: spec.deletionPolicy === 'DeleteAll' };
    const account = spec.serviceAccount && {
      namespace: spec.installNamespace ?? namespace,
      ...spec.serviceAccount,
    };
    const amend = (change: (status: BundleStatus) => BundleStatus): Promise<BundleStatus> =>
      writer.amend(bundle, change, signal);
    return {
      bundle,
      owner,
      signal,
      installer: new Installer({
        client: new ObjectClient(transport, discovery, signal, account),
        owner,
        locks: this.locks,
        isInstalling: (other) => this.isInstalling(other, signal),
        record: amend,
      }),
      versions: new Versions({ ...this.options, store: this.store }, bundle, owner, signal),
      record: (change) => amend((status) => ({ ...status, install: change(status.install ?? {}) })),
      reread: async () => (await amend((status) => status)).install ?? {},
    };
  }
}
