import type { KubeObject } from '../api/object.js';
import { list } from './list.js';
import { isLater, type Resource } from './resource.js';
import type { Transport } from './transport.js';
import { type Listed, Reflector } from './watch.js';

export type InformerListener<T> = (name: string, before: T | undefined, after: T | undefined) => void;

export interface InformerOptions<T> {
  transport: Transport;
  resource: Resource;
  /** Required for a namespaced kind. */
  namespace?: string;
  fieldSelector?: string;
  /** For the API server. It is asked for at each list. */
  labelSelector?(): string;
  /** Narrows that down, and is also applied to the replies that `update` stores. Call `reselect` when it changes. */
  selects?(object: T): boolean;
  /** Turns an object into what is kept of it; undefined leaves it out. */
  keep(object: KubeObject, before: T | undefined): T | undefined;
  onError(kind: string, error: unknown): void;
  onOpen?(): void;
}

function isAhead({ metadata: known }: KubeObject, { metadata: listed }: KubeObject): boolean {
  const wasDeleted = known.deletionTimestamp !== undefined && listed.deletionTimestamp === undefined;
  return wasDeleted || isLater(known.resourceVersion ?? '0', listed.resourceVersion);
}

/** The objects of one kind, by name. An object is never replaced by an older version of itself. */
export class Informer<T extends KubeObject> {
  /** The first list has been read. */
  synced = false;
  /** Since when, on the monotonic clock, the watch has had no failure. Infinity during one. */
  connectedSince = Infinity;
  /** The names of the objects that the API server sent and `selects` left out. */
  readonly passedOver = new Set<string>();
  /** During a failure: when the objects stop counting as current. */
  private staleAt = Infinity;
  private readonly objects = new Map<string, T>();
  private readonly listeners: InformerListener<T>[] = [];
  private readonly syncListeners: (() => void)[] = [];
  private loop?: Reflector;

  constructor(private readonly options: InformerOptions<T>) {}

  get resource(): Resource {
    return this.options.resource;
  }

  /** The watch has been failing for longer than a restart of the API server would explain. */
  get isStale(): boolean {
    return this.options.transport.clock.monotonic() >= this.staleAt;
  }

  get isStarted(): boolean {
    return this.loop !== undefined;
  }

  /** Lists and watches. If it is doing so already, it begins again, and listeners hear only of the difference. */
  start(): void {
    const { transport, resource } = this.options;
    this.stop();
    this.loop = new Reflector(resource.kind, transport, {
      sync: (signal) => this.relist(signal),
      onEvent: ({ type, object }) => this.absorb(object, type === 'DELETED'),
      onOpen: () => {
        this.connectedSince = Math.min(this.connectedSince, this.options.transport.clock.monotonic());
        this.staleAt = Infinity;
        this.options.onOpen?.();
      },
      onError: (error, _since, staleAt) => {
        this.staleAt = staleAt;
        this.connectedSince = Infinity;
        this.options.onError(resource.kind, error);
      },
    });
  }

  stop(): void {
    this.loop?.stop();
  }

  /** A fault of the watch that only a restart of the process would cure. */
  problem(): string | undefined {
    return this.loop?.problem();
  }

  /** Drops the objects that `selects` no longer accepts. Those that it has come to accept arrive with the next list. */
  reselect(): void {
    for (const [name, object] of this.objects) this.select(name, object);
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

  /**
   * Gives a `deletionTimestamp` to an object that a request has found deleted. Only the watch removes it, because that
   * may still bring edits which were made before the deletion.
   */
  markDeleted({ metadata: { name, uid } }: T): void {
    const known = this.objects.get(name);
    if (!known || known.metadata.uid !== uid || known.metadata.deletionTimestamp) return;
    const deletionTimestamp = new Date(this.options.transport.clock.now()).toISOString();
    this.replace(name, { ...known, metadata: { ...known.metadata, deletionTimestamp } });
  }

  private absorb(object: KubeObject, deleted = false): void {
    const { name, resourceVersion } = object.metadata;
    const before = this.objects.get(name);
    const known = before?.metadata.resourceVersion;
    if (before && (deleted ? isLater(known, resourceVersion) : !isLater(resourceVersion, known))) return;
    this.select(name, deleted ? undefined : this.options.keep(object, before));
  }

  private select(name: string, object: T | undefined): void {
    const rejected = object !== undefined && this.options.selects?.(object) === false;
    if (rejected) this.passedOver.add(name);
    else this.passedOver.delete(name);
    this.replace(name, rejected ? undefined : object);
  }

  private replace(name: string, after: T | undefined): void {
    let before = this.objects.get(name);
    if (before === after) return;
    if (before && after && before.metadata.uid !== after.metadata.uid) {
      // The name now belongs to another object, so listeners are first told that the old one was deleted.
      this.replace(name, undefined);
      before = undefined;
    }
    if (after) this.objects.set(name, after);
    else this.objects.delete(name);
    for (const listener of this.listeners) listener(name, before, after);
  }

  private async relist(signal: AbortSignal): Promise<Listed> {
    const { transport, resource, namespace, fieldSelector } = this.options;
    const collection = { resource, namespace, fieldSelector, labelSelector: this.options.labelSelector?.() };
    const unseen = new Map<string, T | undefined>(this.objects);
    for (const name of this.passedOver) unseen.set(name, undefined);
    let sample: Listed['sample'];
    const visit = (object: KubeObject): void => {
      const { name } = object.metadata;
      const known = unseen.get(name);
      unseen.delete(name);
      sample ??= { name };
      // An object that was cached before the list began can be newer than the list only if etcd has been restored.
      if (known && known === this.objects.get(name) && isAhead(known, object)) this.replace(name, undefined);
      this.absorb(object);
    };
    const resourceVersion = await list(transport, collection, visit, signal);
    for (const name of unseen.keys()) this.select(name, undefined);
    if (!this.synced) {
      this.synced = true;
      for (const listener of this.syncListeners) listener();
    }
    return { collection, resourceVersion, sample };
  }
}
