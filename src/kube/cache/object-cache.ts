import { formatSelector } from '../../api/labels.js';
import { CRDS, groupOf, type KubeObject, type Query } from '../../api/object.js';
import type { Reader, Snapshot } from '../reader.js';
import type { WatchLoop } from '../watch-loop.js';
import { KindWatch, type CacheOptions } from './kind-watch.js';
import { isWatchedByMetadata } from './trim.js';
import { View } from './view.js';

/** An unused watch is kept this long, so that a flapping workload does not keep reopening the one on pods. */
const LINGER_MS = 5000;

function kindKey({ group, version = '', kind }: Query): string {
  return `${group}/${version}/${kind}`;
}

/** The watches that are in use, one for each kind, started and stopped on demand. */
export class ObjectCache {
  private readonly watches = new Map<string, KindWatch>();
  private readonly lingering = new Map<string, NodeJS.Timeout>();

  constructor(private readonly options: CacheOptions) {}

  /** A set of queries, which calls `notify` whenever the answer to one of them may have changed. */
  subscriptions(notify: (reason: string) => void): Subscriptions {
    const { transport, discovery } = this.options;
    return new Subscriptions(this, { transport, discovery, notify });
  }

  loops(): WatchLoop[] {
    return [...this.watches.values()].map(({ loop }) => loop);
  }

  describe(): { kind: string; objects: number }[] {
    const objects = new Map<string, number>();
    for (const watch of this.watches.values()) {
      objects.set(watch.name.kind, (objects.get(watch.name.kind) ?? 0) + watch.countObjects());
    }
    return [...objects].map(([kind, count]) => ({ kind, objects: count }));
  }

  stop(): void {
    for (const timer of this.lingering.values()) clearTimeout(timer);
    for (const loop of this.loops()) loop.stop();
  }

  watchFor(query: Query): KindWatch {
    const key = this.keyOf(query);
    const namespace = this.options.byNamespace ? query.namespace : undefined;
    const { group, version, kind } = query;
    const watch = this.watches.get(key) ?? new KindWatch({ group, version, kind }, this.options, namespace);
    this.watches.set(key, watch);
    return watch;
  }

  release(view: View): void {
    const key = this.keyOf(view.query);
    const watch = this.watchFor(view.query);
    watch.delete(view);
    if (!watch.isIdle) return;
    clearTimeout(this.lingering.get(key));
    const close = (): void => {
      this.lingering.delete(key);
      if (!watch.isIdle) return;
      watch.loop.stop();
      this.watches.delete(key);
    };
    this.lingering.set(key, setTimeout(close, LINGER_MS).unref());
  }

  private keyOf(query: Query): string {
    return this.options.byNamespace ? `${kindKey(query)}/${query.namespace}` : kindKey(query);
  }
}

interface Subscription {
  view: View;
  watch: KindWatch;
  used: boolean;
}

/** Queries that stay live for as long as they keep being read: `sweep` ends those not read since the last one. */
export class Subscriptions implements Reader {
  private readonly live = new Map<string, Subscription>();

  constructor(
    private readonly cache: ObjectCache,
    readonly cluster: NonNullable<Reader['cluster']>,
  ) {}

  read(query: Query): Snapshot {
    const { watch, view } = this.subscribe(query);
    return watch.read(view);
  }

  /** A CRD is named after its kind's plural, which the kind's watch knows from discovery. */
  definitionQuery({ apiVersion, kind }: KubeObject): Query | undefined {
    const group = groupOf(apiVersion);
    for (const { watch } of this.live.values()) {
      if (watch.name.group === group && watch.resource?.kind === kind)
        return { ...CRDS, name: `${watch.resource.plural}.${group}` };
    }
    return undefined;
  }

  /** Asks the API server again, for one query or all. They read as loading until it answers. */
  refresh(query: Query | 'all'): void {
    const chosen = query === 'all' ? this.live.values() : [this.subscribe(query)];
    for (const { watch, view } of chosen) watch.reload(view);
  }

  sweep(): void {
    for (const [key, subscription] of this.live) {
      if (!subscription.used) {
        this.cache.release(subscription.view);
        this.live.delete(key);
      }
      subscription.used = false;
    }
  }

  close(): void {
    for (const { view } of this.live.values()) this.cache.release(view);
    this.live.clear();
  }

  private subscribe(query: Query): Subscription {
    const { namespace, name, selector, fields, fullObject } = query;
    const key = [
      kindKey(query),
      namespace,
      name,
      selector && formatSelector(selector),
      JSON.stringify(fields),
      fullObject && isWatchedByMetadata(query),
    ].join('/');
    let subscription = this.live.get(key);
    if (!subscription) {
      const notify = (): void =>
        this.cluster.notify(`${query.kind} ${namespace ?? '*'}/${name ?? '*'} changed`);
      subscription = { view: new View(query, notify), watch: this.cache.watchFor(query), used: true };
      subscription.watch.add(subscription.view);
      this.live.set(key, subscription);
    }
    subscription.used = true;
    return subscription;
  }
}
