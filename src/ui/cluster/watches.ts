import { messageOf } from '../../api/text.js';
import { ObjectCache } from '../../kube/cache/object-cache.js';
import { Discovery } from '../../kube/discovery.js';
import { hasCode } from '../../kube/errors.js';
import type { Reader, Snapshot } from '../../kube/reader.js';
import type { Transport } from '../../kube/transport.js';

/** A reader whose queries stay live for as long as they keep being read. */
export interface Follower extends Reader {
  /** Ends the queries that were not read since the last sweep, and gives the states of the answers that were. */
  sweep(): ReadonlySet<Snapshot['state']>;
  close(): void;
}

/** The watches behind the view, opened with the user's own rights. */
export class Watches {
  private readonly cache: ObjectCache;
  /** The messages with which the API server has refused a watch. */
  private readonly refusals = new Set<string>();

  constructor(transport: Transport, byNamespace: boolean, reachableSince: () => number) {
    this.cache = new ObjectCache({
      transport,
      discovery: new Discovery(transport),
      byNamespace,
      reachableSince,
      onError: (_, error) => {
        if (hasCode(error, 403)) this.refusals.add(messageOf(error));
      },
    });
  }

  isRefusal(message: string): boolean {
    return this.refusals.has(message);
  }

  /** `notify` is called whenever an answer may have changed. */
  follower(notify: () => void): Follower {
    const subscriptions = this.cache.subscriptions(notify);
    const states = new Set<Snapshot['state']>();
    return {
      cluster: subscriptions.cluster,
      definitionQuery: (object) => subscriptions.definitionQuery(object),
      read(query) {
        const snapshot = subscriptions.read(query);
        states.add(snapshot.state);
        return snapshot;
      },
      sweep() {
        subscriptions.sweep();
        const seen = new Set(states);
        states.clear();
        return seen;
      },
      close: () => subscriptions.close(),
    };
  }

  stop(): void {
    this.cache.stop();
  }
}
