import { describeRef, matchesQuery, refOf, type KubeObject, type Query } from '../../api/object.js';
import { LOADING, type Snapshot } from '../reader.js';
import { isLater } from '../resource.js';
import type { WatchEvent } from '../watch.js';
import type { KindWatch } from './kind-watch.js';

/** Hears that a view has a new answer. */
export interface Subscriber {
  /** The reason is the same for everyone whom one change concerns. */
  changed(reason: string): void;
  /** The view has been filled by a list. */
  listed(kind: string): void;
}

const NONE: readonly KubeObject[] = [];

function sameName(a: KubeObject, b: KubeObject): boolean {
  return a.metadata.name === b.metadata.name && a.metadata.namespace === b.metadata.namespace;
}

/**
 * The objects that match one query: a list, kept current by the events of a shared watch. Either can be ahead of
 * the other, so resourceVersions decide which is the newer. Each change makes a new snapshot, and an
 * unchanged object keeps its identity.
 */
export class View {
  snapshot: Snapshot = LOADING;
  /** The watch that feeds it at present. */
  watch?: KindWatch;
  /** It has been read since its subscriber's last sweep. */
  used = true;
  private objects = NONE;
  private removed?: KubeObject;
  /** The resourceVersion of the last list. */
  private asOf?: string;
  /** The events that have come since a list was asked for. */
  private backlog?: WatchEvent[];
  /** A list that is in flight began before the last `invalidate`, so its result must not be shown. */
  private invalid = true;

  constructor(
    readonly query: Query,
    readonly subscriber: Subscriber,
  ) {}

  matches(object: KubeObject): boolean {
    return matchesQuery(this.query, object);
  }

  /** Hides the objects until a list that is asked for from now on has been read. */
  invalidate(): void {
    this.invalid = true;
    this.snapshot = LOADING;
  }

  beginLoad(): void {
    this.invalid = false;
    this.backlog = [];
  }

  finishLoad(listed: readonly KubeObject[], version: string): void {
    const backlog = this.backlog ?? [];
    const known = new Map(this.objects.map((object) => [object.metadata.uid, object]));
    this.objects = listed.map((object) => {
      const old = known.get(object.metadata.uid);
      const { resourceVersion } = object.metadata;
      return resourceVersion && old?.metadata.resourceVersion === resourceVersion ? old : object;
    });
    if (listed.length > 0) this.removed = undefined;
    this.asOf = version;
    this.backlog = undefined;
    for (const event of backlog) this.apply(event);
    if (this.invalid) return;
    // A view of whole objects on a watch of their metadata is listed again at each change.
    const changed = this.snapshot.state === 'ready';
    const { kind, namespace, name = '*' } = this.query;
    this.publish();
    if (changed) this.subscriber.changed(`${describeRef({ kind, namespace, name })} changed`);
    else this.subscriber.listed(kind);
  }

  /** With a message, readers see the failure. With none, the view goes on reading as loading. */
  failLoad(message?: string): void {
    this.backlog = undefined;
    this.invalidate();
    if (message === undefined) return;
    this.snapshot = { state: 'failed', message };
    this.subscriber.changed(`${this.query.kind} objects cannot be listed`);
  }

  onEvent(event: WatchEvent): void {
    this.backlog?.push(event);
    if (!this.apply(event) || this.snapshot.state !== 'ready') return;
    this.publish();
    this.subscriber.changed(`${describeRef(refOf(event.object))} changed`);
  }

  /** Whether an event concerns this view, and is not already covered by its list. */
  isNew({ object }: WatchEvent): boolean {
    const concerned = this.matches(object) || this.objects.some((each) => sameName(each, object));
    return concerned && (this.asOf === undefined || isLater(object.metadata.resourceVersion, this.asOf));
  }

  private apply(event: WatchEvent): boolean {
    if (!this.isNew(event)) return false;
    const { type, object } = event;
    const others = this.objects.filter((each) => !sameName(each, object));
    this.objects = type !== 'DELETED' && this.matches(object) ? others.concat([object]) : others;
    this.removed = type === 'DELETED' && this.query.name ? object : undefined;
    return true;
  }

  private publish(): void {
    this.snapshot = { state: 'ready', objects: this.objects, removed: this.removed };
  }
}
