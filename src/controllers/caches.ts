import { LRUCache } from 'lru-cache';
import { BUNDLE_DEPLOYMENTS, PROBE_SETS } from '../api/names.js';
import { messageOf } from '../api/text.js';
import { untilAborted } from '../kube/backoff.js';
import { ObjectCache } from '../kube/cache/object-cache.js';
import { Discovery } from '../kube/discovery.js';
import { ApiError, hasCode } from '../kube/errors.js';
import { Informer } from '../kube/informer.js';
import type { WatchLoop } from '../kube/watch-loop.js';
import { toBundle, type Bundle } from './bundles.js';
import type { Controller, ControllerOptions } from './controller.js';
import { toProbeSet, type CompiledProbeSet } from '../engine/probe-sets.js';
import { ProbeTally } from './probe-tally.js';
import { StatusWriter } from './status-writer.js';

const WATCH_LOG_INTERVAL_MS = 60_000;

/** What the controllers have in common. */
export interface Shared extends ControllerOptions {
  discovery: Discovery;
  cache: ObjectCache;
  bundles: Informer<Bundle>;
  probeSets: Informer<CompiledProbeSet>;
  writer: StatusWriter;
  tally: ProbeTally;
}

export function share(options: ControllerOptions): Shared {
  const { transport, instruments, log } = options;
  // Each kind logs each sort of failure once a minute, so that a cut connection cannot hide a refusal after it.
  const lastLogged = new LRUCache<string, true>({ max: 1000, ttl: WATCH_LOG_INTERVAL_MS });
  const onError = (kind: string, error: unknown): void => {
    instruments.watchFailed(kind);
    const key = `${kind}/${error instanceof ApiError ? error.code : messageOf(error)}`;
    if (hasCode(error, 410) || lastLogged.has(key)) return;
    lastLogged.set(key, true);
    log.warn({ kind, error: messageOf(error) }, 'cannot watch; retrying');
  };
  const bundles = new Informer({ transport, resource: BUNDLE_DEPLOYMENTS, keep: toBundle, onError });
  const probeSets = new Informer({ transport, resource: PROBE_SETS, keep: toProbeSet, onError });
  const discovery = new Discovery(transport);
  const cache = new ObjectCache({
    transport,
    discovery,
    reachableSince: () => bundles.connectedSince,
    onError,
  });
  return {
    ...options,
    discovery,
    cache,
    bundles,
    probeSets,
    writer: new StatusWriter(transport, bundles),
    tally: new ProbeTally(),
  };
}

/** Runs the watches behind the shared caches. */
export function watchesController({ bundles, probeSets, cache }: Shared): Controller {
  let loops: WatchLoop[] = [];
  return {
    async run(signal) {
      loops = [bundles.start(), probeSets.start()];
      await untilAborted(signal);
      for (const loop of loops) loop.stop();
      cache.stop();
    },
    liveness: () => [...loops, ...cache.loops()].map((loop) => loop.problem()).find(Boolean),
    readiness() {
      const behind = [bundles, probeSets].find(({ synced }) => !synced);
      return behind && `the ${behind.resource.plural} have not been listed yet`;
    },
  };
}
