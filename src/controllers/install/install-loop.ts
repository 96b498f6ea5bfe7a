import { isDeepStrictEqual } from 'node:util';
import { sourceOf } from '../../api/bundle.js';
import { BUNDLE_DEPLOYMENTS, LIMITS } from '../../api/names.js';
import { describeRef, keyOf } from '../../api/object.js';
import { messageOf, printable, truncate } from '../../api/text.js';
import type { BundleDeployment, BundleStatus, InstallRecord, Revision } from '../../api/types.js';
import { Claims } from '../../install/claims.js';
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

/** An object can be deleted again before it is seen to be back, and then no change of status would prompt us. */
const RECREATE_CHECK_MS = 5000;

export interface InstallLoopOptions extends Shared {
  enqueue(name: string): void;
}

/** One reconcile of one bundle. */
interface Job {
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
  private readonly claims = new Claims();

  constructor(private readonly options: InstallLoopOptions) {
    this.store = new ContentStore(options.transport, options.namespace);
    this.sources = new SourceWatch(options.cache, options.namespace, (name) => options.enqueue(name));
    options.leadership.onChange(() => this.store.forget());
  }

  /** What a change to a bundle means for installing. Most, such as a new verdict, mean nothing. */
  weigh(before: Bundle | undefined, after: Bundle | undefined): 'supersedes' | 'matters' | undefined {
    if (!before || !after || before.request !== after.request) return 'supersedes';
    if (before.metadata.deletionTimestamp !== after.metadata.deletionTimestamp) return 'supersedes';
    if (hasRukPakFinalizer(after) || (before.status?.install && !after.status?.install)) return 'matters';
    const missing = toRecreate(after).map(keyOf);
    return missing.length > 0 && !isDeepStrictEqual(missing, toRecreate(before).map(keyOf))
      ? 'matters'
      : undefined;
  }

  /** A server that hangs takes up only its own workers, and bundles that keep failing only theirs. */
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

    const job = this.jobFor(bundle, signal);
    if (observeOnly) return this.decline(job);
    if (!bundle.request) return this.release(job);
    // Neither of these may keep the other from being tried.
    const [recreated] = await Promise.allSettled([this.recreate(job)]);
    await this.converge(job, bundle.request);
    if (recreated.status === 'rejected') throw recreated.reason;
    return recreated.value;
  }

  private async converge(job: Job, request: string): Promise<void> {
    const { bundle, owner, installer, versions, signal } = job;
    const { active, target, failure } = bundle.status?.install ?? {};
    const sourceHash = this.sources.hashOf(bundle);
    if (sourceHash === undefined) return;
    const inPlace = !target && active?.request === request;
    if (inPlace && active.source === sourceHash) {
      if (failure) await job.record((install) => ({ ...install, failure: undefined }));
      return this.discardAllBut(job, active.content);
    }

    let revision: Revision | undefined;
    try {
      const next = await versions.wanted(request, sourceHash);
      revision = next.revision;
      if (inPlace && active.content === revision.content) {
        await job.record(({ note }) => ({ active: revision, note }));
      } else {
        await installer.install(next, active && (await versions.installed(active)));
        this.options.log.info({ name: owner.name, content: revision.content }, 'installed');
      }
    } catch (error) {
      if (!(error instanceof RecordError) && !isInterrupted(signal))
        await this.recordFailure(bundle, request, error, revision);
      throw error;
    }
    await this.discardAllBut(job, revision.content);
  }

  private async discardAllBut(job: Job, content: string): Promise<void> {
    if (!(await this.store.holdsMoreThan(job.owner, content))) return;
    const { active, target } = await job.reread();
    if (active?.content === content && !target) await this.store.discard(job.owner, content, job.signal);
  }

  private async recordFailure(
    bundle: Bundle,
    request: string,
    error: unknown,
    target: Revision | undefined,
  ): Promise<void> {
    const message = truncate(printable(messageOf(error)), LIMITS.messageBytes);
    const failure = { request, step: error instanceof UnpackError ? 'Unpack' : 'Apply', message } as const;
    // The reconcile's own signal may be the very deadline that is being reported.
    await this.jobFor(bundle, AbortSignal.timeout(20_000)).record((install) => ({
      ...install,
      target: target ?? install.target,
      failure,
    }));
  }

  private async recreate(job: Job): Promise<number | undefined> {
    const { bundle, installer, versions } = job;
    const missing = toRecreate(bundle);
    const active = bundle.status?.install?.active;
    if (missing.length === 0 || !active) return undefined;
    if (!isDeepStrictEqual((await job.reread()).active, active)) return RECREATE_CHECK_MS;
    const installed = await versions.installed(active);
    if (!installed)
      throw new Error("cannot recreate deleted objects: the installed version's content is lost");
    const objects = (await installer.recreate(missing, installed)).map(describeRef);
    if (objects.length > 0)
      this.options.log.info({ name: bundle.metadata.name, objects }, 'recreated deleted objects');
    return RECREATE_CHECK_MS;
  }

  private async release(job: Job): Promise<undefined> {
    const { bundle, owner, installer, signal } = job;
    if (!bundle.status?.install) return;
    // If the source is back by now, this finds that out, which calls the reconcile off.
    await job.reread();
    await this.store.discard(owner, undefined, signal);
    await installer.release(bundle.status.inventory);
  }

  private async decline(job: Job): Promise<undefined> {
    const { request, status } = job.bundle;
    if (!request || (status?.install?.active?.request === request && !status.install.target)) return;
    const message =
      'the controller runs with --observe-only, so it installs nothing; use spec.observe instead of a source';
    await job.record((install) => ({ ...install, failure: { request, step: 'Apply', message } }));
  }

  /** Asks the API server, since the cache leaves out the bundles of other provisioners. */
  private async isInstalling(name: string, signal: AbortSignal): Promise<boolean> {
    const request = { path: pathOf(BUNDLE_DEPLOYMENTS, { name }), signal };
    const other = await this.options.transport.json<BundleDeployment>(request).catch(ignoreNotFound);
    return other !== undefined && sourceOf(other.spec) !== undefined;
  }

  private jobFor(bundle: Bundle, signal: AbortSignal): Job {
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
        claims: this.claims,
        isInstalling: (other) => this.isInstalling(other, signal),
        record: amend,
      }),
      versions: new Versions({ ...this.options, store: this.store }, bundle, owner, signal),
      record: (change) => amend((status) => ({ ...status, install: change(status.install ?? {}) })),
      reread: async () => (await amend((status) => status)).install ?? {},
    };
  }
}
