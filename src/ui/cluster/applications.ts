import { isDeepStrictEqual } from 'node:util';
import { keyOf } from '../../api/object.js';
import type { Bundle } from '../../controllers/bundles.js';
import { bundlesFor } from '../../discovery/bundles.js';
import type { Found } from '../../discovery/find.js';
import { findLeftOver, findVisible, mayHaveUnseenRecord } from '../../discovery/scan.js';
import type { Judge } from './judge.js';
import type { Follower, Watches } from './watches.js';

export interface Search {
  /** One that has not changed keeps its identity. */
  bundles: Bundle[];
  /** The names of those that discovery would give no bundle. As in `scan`, they are shown only while Broken. */
  onlyIfBroken: Set<string>;
  /** The labels of each one's namespace. */
  labels: Map<string, Record<string, string>>;
  /** What could not be looked for, by source. */
  unread: { source: string; message: string; forbidden: boolean }[];
}

/** The applications that `scan` would find, kept current. */
export class Applications {
  private readonly follower: Follower;
  private search?: Search;
  private leftOver: Found[] = [];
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

  /** What is left over depends on each application's members, so a new verdict calls for a new search. */
  invalidate(): void {
    this.changed = true;
  }

  /** Undefined until the first search has ended. */
  current(judge: Pick<Judge, 'get'>): Search | undefined {
    if (!this.changed) return this.search;
    this.changed = false;
    const result = findVisible(this.follower, this.namespace);
    const found = bundlesFor(result.found);
    const names = found.map(([, { metadata }]) => metadata.name);
    const judged = names.flatMap((name) => judge.get(name) ?? []);
    const members = new Set(judged.flatMap(({ bundle }) => bundle.status?.inventory?.map(keyOf) ?? []));
    const leftOver = findLeftOver(this.follower, result, members);
    const loading = this.follower.sweep().has('loading');
    if (loading) return this.search;
    if (judged.length === found.length) this.leftOver = leftOver;

    const extra = bundlesFor(this.leftOver, names);
    const all = [...found, ...extra];
    const before = new Map(this.search?.bundles.map((bundle) => [bundle.metadata.name, bundle]));
    this.search = {
      bundles: all.map(([, each]) => {
        const [known, bundle] = [before.get(each.metadata.name), { ...each, request: undefined }];
        return known && isDeepStrictEqual(known, bundle) ? known : bundle;
      }),
      onlyIfBroken: new Set(
        extra.flatMap(([each, { metadata }]) => (mayHaveUnseenRecord(each, result) ? [] : metadata.name)),
      ),
      labels: new Map(all.map(([{ labels }, { metadata }]) => [metadata.name, labels])),
      unread: [...result.unread].flatMap(([source, why]) =>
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
