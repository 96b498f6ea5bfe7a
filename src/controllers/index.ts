import { once } from 'node:events';
import { BUNDLE_DEPLOYMENTS, PROBE_SETS } from '../api/names.js';
import { messageOf } from '../api/text.js';
import { ObjectCache } from '../kube/cache/object-cache.js';
import { Discovery } from '../kube/discovery.js';
import { hasCode } from '../kube/errors.js';
import { Mirror } from '../kube/mirror.js';
import type { WatchLoop } from '../kube/watch-loop.js';
import { Announcer } from './announcer.js';
import { toBundle, type Bundle } from './bundles.js';
import type { Controller, ControllerOptions, Gauges } from './controller.js';
import { HealthLoop } from './health/health-loop.js';
import { InstallLoop } from './install/install-loop.js';
import { probesSelecting, reportValidity, toProbeSet, type CompiledProbeSet } from './probe-sets.js';
import { StatusWriter } from './status-writer.js';
import { WorkQueue, type QueueOptions } from './work-queue.js';

/** Readiness waits this long for the bundles' objects. A kind that cannot be read must not hold it up for good. */
const WARM_UP_MS = 10_000;
const WATCH_LOG_INTERVAL_MS = 60_000;

type ControllerName = 'watches' | 'health' | 'install' | 'probesets' | 'events';

/** What the controllers have in common. */
interface Shared extends ControllerOptions {
  discovery: Discovery;
  cache: ObjectCache;
  bundles: Mirror<Bundle>;
  probeSets: Mirror<CompiledProbeSet>;
  writer: StatusWriter;
}

interface Queued extends Controller {
  queue: WorkQueue;
}

export function createControllers(options: ControllerOptions): {
  controllers: Record<ControllerName, Controller>;
  gauges: Gauges;
} {
  const shared = share(options);
  const queued = { health: health(shared), install: install(shared), probesets: probeSets(shared) };
  const announcer = new Announcer(options, shared.bundles, () => shared.writer.isBusy);
  const events: Controller = { run: (signal) => aborted(signal).then(() => announcer.drain()) };
  return {
    controllers: { watches: watches(shared), ...queued, events },
    gauges: {
      bundles: () => shared.bundles.values(),
      queues: () =>
        Object.fromEntries(Object.entries(queued).map(([name, { queue }]) => [name, queue.gauges])),
      watches: () => shared.cache.describe(),
    },
  };
}

function share(options: ControllerOptions): Shared {
  const { transport, instruments, log } = options;
  const lastLogged = new Map<string, number>();
  const onError = (kind: string, error: unknown): void => {
    instruments.watchFailed(kind);
    if (
      hasCode(error, 410) ||
      performance.now() < (lastLogged.get(kind) ?? -Infinity) + WATCH_LOG_INTERVAL_MS
    )
      return;
    lastLogged.set(kind, performance.now());
    log.warn({ kind, error: messageOf(error) }, 'cannot watch; retrying');
  };
  const bundles = new Mirror({ transport, resource: BUNDLE_DEPLOYMENTS, keep: toBundle, onError });
  const probeSets = new Mirror({ transport, resource: PROBE_SETS, keep: toProbeSet, onError });
  const discovery = new Discovery(transport);
  const cache = new ObjectCache({
    transport,
    discovery,
    reachableSince: () => bundles.connectedSince,
    onError,
  });
  return { ...options, discovery, cache, bundles, probeSets, writer: new StatusWriter(transport, bundles) };
}

function watches({ bundles, probeSets, cache }: Shared): Controller {
  let loops: WatchLoop[] = [];
  return {
    async run(signal) {
      loops = [bundles.start(), probeSets.start()];
      await aborted(signal);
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

function health(shared: Shared): Queued {
  const { bundles, probeSets, leadership } = shared;
  const synced = (): boolean => bundles.synced && probeSets.synced;
  let cold: Set<string> | undefined;
  const loop = new HealthLoop({
    ...shared,
    sharedProbesFor: (bundle) => probesSelecting(probeSets.values(), bundle),
    enqueue: (name) => queue.add(name),
    onWarm: (name) => cold?.delete(name),
  });
  const queue = queueFor(shared, {
    name: 'health',
    reconcile: (name, signal) => loop.reconcile(name, signal),
    workers: 16,
    deadlineMs: 60_000,
    retry: { firstMs: 50, capMs: 5000 },
  });
  const enqueueAll = (): void => {
    if (synced()) for (const { metadata } of bundles.values()) queue.add(metadata.name);
  };
  const onSynced = (): void => {
    if (!synced()) return;
    cold = new Set([...bundles.values()].map(({ metadata }) => metadata.name));
    setTimeout(() => cold?.clear(), WARM_UP_MS).unref();
    enqueueAll();
  };
  bundles.onSynced(onSynced);
  probeSets.onSynced(onSynced);
  bundles.onChange((name, _before, after) => synced() && !loop.isEcho(after) && queue.add(name));
  probeSets.onChange((_name, before, after) => before?.probes !== after?.probes && enqueueAll());
  leadership.onChange(enqueueAll);
  return {
    queue,
    async run(signal) {
      await aborted(signal);
      await queue.stop(false);
      loop.close();
    },
    liveness: () => queue.problem(),
    readiness: () => (cold?.size === 0 ? undefined : "the bundles' objects have not been read yet"),
  };
}

function install(shared: Shared): Queued {
  const { bundles, leadership } = shared;
  const loop = new InstallLoop({ ...shared, enqueue: (name) => queue.add(name) });
  const queue = queueFor(shared, {
    name: 'install',
    reconcile: (name, signal) => loop.reconcile(name, signal),
    laneOf: (name, failing) => loop.laneOf(name, failing),
    workers: 6,
    deadlineMs: 15 * 60_000,
    retry: { firstMs: 1000, capMs: 60_000 },
  });
  bundles.onChange((name, before, after) => {
    const change = loop.weigh(before, after);
    if (change === 'supersedes') queue.restart(name);
    else if (change === 'matters') queue.add(name);
  });
  leadership.onChange(() => {
    for (const { metadata } of bundles.values()) queue.restart(metadata.name);
  });
  return {
    queue,
    run: (signal) => aborted(signal).then(() => queue.stop(true)),
    liveness: () => queue.problem(),
  };
}

function probeSets(shared: Shared): Queued {
  const { probeSets: sets, leadership, transport } = shared;
  const queue = queueFor(shared, {
    name: 'probesets',
    async reconcile(name, signal) {
      const set = sets.get(name);
      if (set && leadership.isLeader()) await reportValidity(transport, set, signal);
      return undefined;
    },
    workers: 2,
    deadlineMs: 60_000,
    retry: { firstMs: 200, capMs: 30_000 },
  });
  sets.onChange((name) => queue.add(name));
  leadership.onChange(() => {
    for (const { metadata } of sets.values()) queue.add(metadata.name);
  });
  return {
    queue,
    run: (signal) => aborted(signal).then(() => queue.stop(false)),
    liveness: () => queue.problem(),
  };
}

function queueFor(
  { instruments, log }: Shared,
  options: Omit<QueueOptions, 'instruments' | 'log'>,
): WorkQueue {
  return new WorkQueue({ ...options, instruments, log: log.child({ controller: options.name }) });
}

async function aborted(signal: AbortSignal): Promise<void> {
  if (!signal.aborted) await once(signal, 'abort');
}
