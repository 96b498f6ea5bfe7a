import { isDeepStrictEqual } from 'node:util';
import type { Bundle } from '../../controllers/bundles.js';
import { bundlesFor } from '../../discovery/bundles.js';
import { findVisible } from '../../discovery/scan.js';
import type { Follower, Watches } from './watches.js';

export interface Search {
  /** One that has not changed keeps its identity. */
  bundles: Bundle[];
  /** The labels of each one's namespace. */
  labels: Map<string, Record<string, string>>;
  /** What could not be looked for, by source. */
  unread: { source: string; message: string; forbidden: boolean }[];
}

/** The applications that `scan` would find, kept current. */
export class Applications {
  private readonly follower: Follower;
  private search?: Search;
  private changed = true;

  constructor(
    private readonly watches: Watches,
    private readonly namespace: string | undefined,
    onChange: () => void,
  ) {
    this.follower = watches.follower(() => {
      this.changed = true;
      onChange();
    });
  }

  /** Undefined until the first search has ended. */
  current(): Search | undefined {
    if (!this.changed) return this.search;
    this.changed = false;
    const { found, unread, loading } = findVisible(this.follower, this.namespace);
    this.follower.sweep();
    if (loading) return this.search;

    const before = new Map(this.search?.bundles.map((bundle) => [bundle.metadata.name, bundle]));
    const named = bundlesFor(found);
    this.search = {
      bundles: named.map(([, each]) => {
        const [known, bundle] = [before.get(each.metadata.name), { ...each, request: undefined }];
        return known && isDeepStrictEqual(known, bundle) ? known : bundle;
      }),
      labels: new Map(named.map(([{ labels }, { metadata }]) => [metadata.name, labels])),
      unread: [...unread].flatMap(([source, why]) =>
        why.state === 'failed'
          ? { source, message: why.message, forbidden: this.watches.isRefusal(why.message) }
          : [],
      ),
    };
    return this.search;
  }

  close(): void {
    this.follower.close();
  }
}
