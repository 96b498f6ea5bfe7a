import type { KubeObject } from '../api/object.js';
import { list } from './list.js';
import { isLater, type Resource } from './resource.js';
import type { Transport } from './transport.js';
import { WatchLoop } from './watch-loop.js';

export type InformerListener<T> = (name: string, before: T | undefined, after: T | undefined) => void;

export interface InformerOptions<T> {
  transport: Transport;
  resource: Resource;
  /** Turns an object into what is kept of it; undefined leaves it out. */
  keep(object: KubeObject, before: T | undefined): T | undefined;
  onError(kind: string, error: unknown): void;
}

/** Every object of one cluster-scoped kind, by name. It never goes back in time. */
export class Informer<T extends KubeObject> {
  /** The first list has been read. */
  synced = false;
  /** Since when, on the monotonic clock, the watch has had no failure. Infinity during one. */
  connectedSince = Infinity;
  private readonly objects = new Map<string, T>();
  private readonly listeners: InformerListener<T>[] = [];
  private readonly syncListeners: (() => void)[] = [];
  private loop?: WatchLoop;

  constructor(private readonly options: InformerOptions<T>) {}

  get resource(): Resource {
    return this.options.resource;
  }

  start(): WatchLoop {
    const { transport, resource } = this.options;
    this.loop = new WatchLoop(resource.kind, transport, {
      sync: async () => ({ collection: { resource }, resourceVersion: await this.relist() }),
      onEvent: ({ type, object }) => this.absorb(object, type === 'DELETED'),
      onOpen: () => (this.connectedSince = Math.min(this.connectedSince, performance.now())),
      onError: (error) => {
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

  /** Takes in a reply that may be ahead of the watch. It cannot bring back an object that the watch saw go. */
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
      // Another object under the same name: listeners see the first one go.
      this.replace(name, undefined);
      before = undefined;
    }
    if (after) this.objects.set(name, after);
    else this.objects.delete(name);
    if (before ?? after) for (const listener of this.listeners) listener(name, before, after);
  }

  private async relist(): Promise<string> {
    const { transport, resource } = this.options;
    const unseen = new Map(this.objects);
    const visit = (object: KubeObject): void => {
      const { name, resourceVersion } = object.metadata;
      const known = unseen.get(name);
      unseen.delete(name);
      // What was known before the list was asked for cannot be newer than it, unless etcd has been restored.
      const restored =
        known === this.objects.get(name) && isLater(known?.metadata.resourceVersion ?? '0', resourceVersion);
      if (known && restored) this.replace(name, undefined);
      this.absorb(object);
    };
    const version = await list(transport, { resource }, visit, this.loop?.signal);
    for (const name of unseen.keys()) this.replace(name, undefined);
    if (!this.synced) {
      this.synced = true;
      for (const listener of this.syncListeners) listener();
    }
    return version;
  }
}
