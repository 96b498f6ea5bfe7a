import type { KindName, KubeObject } from '../../api/object.js';
import { messageOf } from '../../api/text.js';
import type { Discovery } from '../discovery.js';
import { hasCode, KindNotServedError } from '../errors.js';
import { listPage, type Collection } from '../list.js';
import { LOADING, type Snapshot } from '../reader.js';
import type { Resource } from '../resource.js';
import type { Transport } from '../transport.js';
import { WatchLoop } from '../watch-loop.js';
import { HELD_MS, type WatchEvent } from '../watch.js';
import { Loader } from './loader.js';
import { isWatchedByMetadata, trim } from './trim.js';
import { ViewIndex } from './view-index.js';
import type { View } from './view.js';

/** A starting API server briefly forbids everything and knows no CRDs. Failures count only after this long. */
const GRACE_MS = 2500;

/** What is assumed of a kind whose server does not count what a list leaves out. */
const UNCOUNTED = 5000;

export interface CacheOptions {
  transport: Transport;
  discovery: Discovery;
  /** Since when, on the monotonic clock, the API server has been answering. An outage is no fault of one kind. */
  reachableSince(): number;
  onError(kind: string, error: unknown): void;
  /** Watch each namespace that is asked about apart, for a user who may not watch the whole cluster. */
  byNamespace?: boolean;
}

/** One watch of one kind, shared by every view of it. Objects that no view wants are dropped as they arrive. */
export class KindWatch {
  readonly loop: WatchLoop;
  private index = new ViewIndex(true);
  private readonly loader: Loader;
  /** Absent until discovery has found the kind. */
  resource?: Resource;
  private population = 0;
  /** What every view reads as while no watch is open. */
  private outage: Snapshot | undefined = LOADING;
  private probation?: NodeJS.Timeout;
  /** Views that have asked since the kind was last found not to be served. Its CRD may have come meanwhile. */
  private readonly unanswered = new Set<View>();

  constructor(
    readonly name: KindName,
    private readonly options: CacheOptions,
    /** Every namespace if absent. */
    private readonly namespace?: string,
  ) {
    this.loop = new WatchLoop(name.kind, options.transport, {
      sync: () => this.sync(),
      onEvent: (event) => this.onEvent(event),
      onOpen: () => this.onOpen(),
      onError: (error, since) => this.onError(error, since),
    });
    this.loader = new Loader({
      transport: options.transport,
      signal: this.loop.signal,
      namespace,
      metadataOnly: isWatchedByMetadata(name),
      resource: () => (this.outage ? undefined : this.resource),
      population: () => this.population,
    });
  }

  get isIdle(): boolean {
    return this.index.isEmpty;
  }

  countObjects(): number {
    return this.index
      .all()
      .reduce((sum, { snapshot }) => sum + (snapshot.state === 'ready' ? snapshot.objects.length : 0), 0);
  }

  add(view: View): void {
    this.index.add(view);
    this.reload(view);
  }

  delete(view: View): void {
    this.index.delete(view);
    this.loader.delete(view);
    this.unanswered.delete(view);
  }

  reload(view: View): void {
    view.invalidate();
    this.loader.add(view);
    if (this.outage?.state === 'ready') this.unanswered.add(view);
  }

  read(view: View): Snapshot {
    if (this.outage) return this.unanswered.has(view) ? LOADING : this.outage;
    if (!this.index.namespaced || !view.query.name || view.query.namespace) return view.snapshot;
    return { state: 'failed', message: `${this.name.kind} is a namespaced kind, but no namespace is given` };
  }

  /** The shortest list gives a version to watch from. Each view then lists only what it needs. */
  private async sync(): Promise<{ collection: Collection; resourceVersion: string }> {
    const resource = await this.options.discovery.resolveAnyVersion(this.name);
    this.resource = resource;
    const collection = { resource, namespace: this.namespace, metadataOnly: isWatchedByMetadata(this.name) };
    const { items, metadata } = await listPage(
      this.options.transport,
      collection,
      { limit: 1 },
      this.loop.signal,
    );
    this.population = items.length + (metadata.remainingItemCount ?? (metadata.continue ? UNCOUNTED : 0));
    const views = this.index.all();
    if (this.index.namespaced !== resource.namespaced) this.index = new ViewIndex(resource.namespaced, views);
    for (const view of views) this.reload(view);
    return { collection, resourceVersion: metadata.resourceVersion };
  }

  private onEvent(event: WatchEvent): void {
    const { type } = event;
    if (type !== 'MODIFIED') this.population += type === 'ADDED' ? 1 : -1;
    const metadataOnly = isWatchedByMetadata(this.name);
    let object: KubeObject | undefined;
    for (const view of this.index.candidatesFor(event.object)) {
      if (!(metadataOnly && view.query.fullObject) || type === 'DELETED' || !view.matches(event.object))
        view.onEvent({ type, object: (object ??= trim(event.object)) });
      else if (view.isNew(event)) this.loader.add(view);
    }
  }

  /** After a failure that was reported, the watch has to hold first, or verdicts would flap with it. */
  private onOpen(): void {
    const resume = (): void => {
      this.setOutage(undefined);
      this.loader.wake();
    };
    if (this.outage?.state === 'failed') this.probation = setTimeout(resume, HELD_MS).unref();
    else resume();
  }

  private onError(error: unknown, since: number): void {
    clearTimeout(this.probation);
    this.options.onError(this.name.kind, error);
    if (this.resource && hasCode(error, 404)) this.options.discovery.forget(this.resource);
    if (performance.now() - Math.max(since, this.options.reachableSince()) < GRACE_MS)
      this.outage ??= LOADING;
    else if (error instanceof KindNotServedError)
      this.setOutage({ state: 'ready', objects: [], unserved: error.message });
    else this.setOutage({ state: 'failed', message: messageOf(error) });
  }

  private setOutage(outage: Snapshot | undefined): void {
    const wording = (each?: Snapshot): string | undefined =>
      each?.state === 'failed' ? each.message : each?.state;
    const changed = wording(outage) !== wording(this.outage);
    const concerned = changed ? this.index.all() : [...this.unanswered];
    if (changed) this.outage = outage;
    this.unanswered.clear();
    for (const view of concerned) if (this.read(view) !== LOADING) view.notify();
  }
}
