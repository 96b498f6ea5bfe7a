import { isDeepStrictEqual } from 'node:util';
import type { ClusterFlags } from '../../report/commands.js';
import type { Update } from '../protocol.js';
import { detailOf } from '../views/detail.js';
import type { Shown } from '../views/overview.js';
import type { Follower, Watches } from './watches.js';

/** How long the first drawing waits for its objects, so that the graph does not appear and then rearrange itself. */
const FIRST_READ_MS = 700;

/** The detail of a bundle that a page has open. Its pods are watched only for that long. */
export class OpenBundle {
  private readonly follower: Follower;
  private readonly patientUntil = performance.now() + FIRST_READ_MS;
  private from?: Shown;
  private latest: Update['detail'];
  private changed = true;

  constructor(
    private readonly current: () => Shown | undefined,
    watches: Watches,
    private readonly flags: ClusterFlags,
  ) {
    this.follower = watches.follower(() => (this.changed = true));
  }

  /** It keeps its identity for as long as nothing in it changes. */
  detail(): Update['detail'] {
    const from = this.current();
    if (!this.changed && from?.bundle === this.from?.bundle && from?.waiting === this.from?.waiting)
      return this.latest;
    const detail = from ? detailOf(from, this.follower, this.flags) : null;
    const loading = this.follower.sweep().has('loading');
    if (loading && !this.latest && performance.now() < this.patientUntil) return this.latest;
    [this.from, this.changed] = [from, false];
    if (!isDeepStrictEqual(detail, this.latest)) this.latest = detail;
    return this.latest;
  }

  close(): void {
    this.follower.close();
  }
}
