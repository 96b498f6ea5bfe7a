import type { KubeObject } from '../api/object.js';
import { list } from './list.js';
import { isLater, type Resource } from './resource.js';
import type { Transport } from './transport.js';
import { WatchLoop } from './watch-loop.js';
import type { Listed } from './watch.js';

export type InformerListener<T> = (name: string, before: T | undefined, after: T | undefined) => void;

export interface InformerOptions<T> {
  transport: Transport;
  resource: Resource;
  /** Turns an object into what is kept of it; undefined leaves it out. */
  keep(object: KubeObject, before: T | undefined): T | undefined;
  onError(kind: string, error: unknown): void;
}

/** Every object of one cluster-scoped kind, by name. An object is never replaced by an older version of itself. */
export class Informer<T extends KubeObject> {
  /** The first list has been read. */
  synced = false;
  /** Since when, on the monotonic clock, the watch has had no failure. Infinity during one. */
  connectedSince = Infinity;
  /** During a failure: when the objects stop counting as current. */
  private staleAt = Infinity;
  private readonly objects = new Map<string, T>();
  private readonly listeners: InformerListener<T>[] = [];
  private readonly syncListeners: (() => void)[] = [];
  private loop?: WatchLoop;

  constructor(private readonly options: InformerOptions<T>) {}

  get resource(): Resource {
    return this.options.resource;
  }

  /** The watch has been failing for longer than a restart of the API server would explain. */
  get isStale(): boolean {
    return performance.now() >= this.staleAt;
  }

  start(): WatchLoop {
    const { transport, resource } = this.options;
    this.loop = new WatchLoop(resource.kind, transport, {
      sync: () => this.relist(),
      onEvent: ({ type, object }) => this.absorb(object, type === 'DELETED'),
      onOpen: () => {
        this.connectedSince = Math.min(this.connectedSince, performance.now());
        this.staleAt = Infinity;
      },
      onError: (error, _since, staleAt) => {
        this.staleAt = staleAt;
        this.connectedSince = Infinity;
        this.options.onError(resource.kind, error);
      },
    });
    return this.loop;
  }

  get(name: string): T | undefined {
    return this.objects.get(name);
  }

  names(): IterableIterator<string> {
    return this.objects.keys();
  }

  values(): IterableIterator<T> {
    return this.objects.values();
  }

  onChange(listener: InformerListener<T>): void {
    this.listeners.push(listener);
  }

  onSynced(listener: () => void): void {
    this.syncListeners.push(listener);
  }

  /** Stores the reply to a request, which may be ahead of the watch. A deleted object is not brought back. */
  update(object: KubeObject): void {
    if (this.objects.has(object.metadata.name)) this.absorb(object);
  }

  private absorb(object: KubeObject, deleted = false): void {
    const { name, resourceVersion } = object.metadata;
    const before = this.objects.get(name);
    const known = before?.metadata.resourceVersion;
    if (before && (deleted ? isLater(known, resourceVersion) : !isLater(resourceVersion, known))) return;
    this.replace(name, deleted ? undefined : this.options.keep(object, before));
  }

  private replace(name: string, after: T | undefined): void {
    let before = this.objects.get(name);
    if (before && after && before.metadata.uid !== after.metadata.uid) {
      // The name now belongs to another object, so listeners are first told that the old one was deleted.
      this.replace(name, undefined);
      before = undefined;
    }
    if (after) this.objects.set(name, after);
    else this.objects.delete(name);
    if (before ?? after) for (const listener of this.listeners) listener(name, before, after);
  }

  private async relist(): Promise<Listed> {
    const { transport, resource } = this.options;
    const unseen = new Map(this.objects);
    let sample: Listed['sample'];
    const visit = (object: KubeObject): void => {
      const { name, resourceVersion } = object.metadata;
      const known = unseen.get(name);
      unseen.delete(name);
      sample ??= { name };
      // An object that was cached before the list began can be newer than the list only if etcd has been restored.
      const restored =
        known === this.objects.get(name) && isLater(known?.metadata.resourceVersion ?? '0', resourceVersion);
      if (known && restored) this.replace(name, undefined);
      this.absorb(object);
    };
    const resourceVersion = await list(transport, { resource }, visit, this.loop?.signal);
    for (const name of unseen.keys()) this.replace(name, undefined);
    if (!this.synced) {
      this.synced = true;
      for (const listener of this.syncListeners) listener();
    }
    return { collection: { resource }, resourceVersion, sample };
  }
}
