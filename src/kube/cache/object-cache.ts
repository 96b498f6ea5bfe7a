import { groupBy } from '../../api/group-by.js';
import type { WatchLoop } from '../watch-loop.js';
import type { CacheOptions } from './kind-watch.js';
import { KindWatches } from './kind-watches.js';
import { PartlyLoaded } from './partly-loaded.js';
import { kindKey, Subscriptions } from './subscriptions.js';
import type { View } from './view.js';

/** The watches that are in use, by kind, started and stopped on demand. */
export class ObjectCache {
  private readonly kinds = new Map<string, KindWatches>();
  readonly partlyLoaded = new PartlyLoaded();
  private stopped = false;

  constructor(private readonly options: CacheOptions) {}

  /** A set of queries, which calls `notify` whenever the answer to one of them may have changed. */
  subscriptions(notify: (reason: string) => void): Subscriptions {
    const { transport, discovery } = this.options;
    return new Subscriptions(this, { transport, discovery, notify });
  }

  loops(): WatchLoop[] {
    return [...this.kinds.values()].flatMap((kind) => kind.all().map(({ loop }) => loop));
  }

  describe(): { kind: string; watches: number; objects: number }[] {
    const watches = [...this.kinds.values()].flatMap((kind) => kind.all());
    return [...groupBy(watches, ({ name }) => name.kind)].map(([kind, ofKind]) => ({
      kind,
      watches: ofKind.length,
      objects: ofKind.reduce((sum, watch) => sum + watch.countObjects(), 0),
    }));
  }

  stop(): void {
    this.stopped = true;
    for (const kind of this.kinds.values()) kind.stop();
  }

  /** Once the cache has stopped, a view opens no watch and reads as loading. */
  add(view: View): void {
    if (this.stopped) return;
    const { group, version, kind } = view.query;
    const key = kindKey(view.query);
    const watches =
      this.kinds.get(key) ??
      new KindWatches({ group, version, kind }, this.options, () => this.kinds.delete(key));
    this.kinds.set(key, watches);
    watches.add(view);
  }

  delete(view: View): void {
    this.kinds.get(kindKey(view.query))?.delete(view);
  }
}
