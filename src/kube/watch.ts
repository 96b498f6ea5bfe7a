import { numberAt, stringAt } from '../api/json.js';
import type { KubeObject } from '../api/object.js';
import { backoff, pause } from './backoff.js';
import { ApiError, ConnectionError, hasCode } from './errors.js';
import { listPage, typed, type Collection } from './list.js';
import { isLater, METADATA_ONLY, pathOf } from './resource.js';
import { parseBody, type Transport } from './transport.js';

const NEWLINE = 0x0a;

/**
 * The server is asked to end each watch after 50 to 70 s. A watch that outlasts that by the grace period has
 * stalled, so silence is noticed within 80 s even for a kind that never changes.
 */
const WATCH_SECONDS = { least: 50, spread: 20, grace: 10 };

/** A watch that ends sooner has failed, whatever the server said. */
export const HELD_MS = 1000;
/** Where watches are accepted and never deliver, only a new list tells what has changed. */
const BARREN_WATCHES = 3;

export interface WatchEvent {
  type: 'ADDED' | 'MODIFIED' | 'DELETED';
  object: KubeObject;
}

export interface Follower {
  /** Reads the present state, at the start and whenever the watch cannot be resumed. */
  sync(): Promise<{ collection: Collection; resourceVersion: string }>;
  onEvent(event: WatchEvent): void;
  /** A watch was accepted. */
  onOpen?(): void;
  /** An attempt failed, and another will follow. `since` is when the failures began, on the monotonic clock. */
  onError(error: unknown, since: number): void;
}

/** Syncs, then watches from there, through every failure, until the signal aborts. */
export async function follow(transport: Transport, follower: Follower, signal: AbortSignal): Promise<void> {
  let position: Position | undefined;
  /** The failures since a watch last held. */
  let streak: { count: number; since: number } | undefined;
  while (!signal.aborted) {
    let opened = Infinity;
    const held = (): boolean => performance.now() - opened > HELD_MS;
    try {
      if (position && streak && (await isAhead(transport, position, signal))) position = undefined;
      position ??= { ...(await follower.sync()), barren: 0 };
      await watch(transport, position, follower, () => (opened = performance.now()), signal);
      if (!held()) throw new ConnectionError('the watch ended as soon as it began');
      streak = undefined;
      position.barren = 0;
    } catch (error) {
      if (signal.aborted) return;
      if (!streak || held()) streak = { count: 0, since: performance.now() };
      streak.count++;
      if (cannotResume(error) || (position && opened < Infinity && ++position.barren >= BARREN_WATCHES))
        position = undefined;
      follower.onError(error, streak.since);
      const asked = error instanceof ApiError ? (error.retryAfterMs ?? 0) : 0;
      if (!held()) await pause(Math.max(asked, backoff(streak.count, 100, 5000)), signal);
    }
  }
}

interface Position extends Awaited<ReturnType<Follower['sync']>> {
  /** How many accepted watches have failed since one last told of anything, or ended well. */
  barren: number;
}

/**
 * Whether the server has gone back to before the position, as when etcd is restored. It accepts a watch from there,
 * and says nothing until it has caught up.
 */
async function isAhead(
  transport: Transport,
  { collection, resourceVersion }: Position,
  signal: AbortSignal,
): Promise<boolean> {
  const { metadata } = await listPage(transport, { ...collection, metadataOnly: true }, { limit: 1 }, signal);
  return isLater(resourceVersion, metadata.resourceVersion);
}

/** History was compacted, the kind went away, or etcd was restored to before the position. */
function cannotResume(error: unknown): boolean {
  return (
    hasCode(error, 404, 410) ||
    (hasCode(error, 500, 504) && /too large resource version/i.test(error.message))
  );
}

/** Runs one watch to its end, moving the position along. */
async function watch(
  transport: Transport,
  position: Position,
  follower: Follower,
  onOpen: () => void,
  signal: AbortSignal,
): Promise<void> {
  const { resource, namespace, labelSelector, fieldSelector, metadataOnly } = position.collection;
  const timeoutSeconds = WATCH_SECONDS.least + Math.floor(Math.random() * WATCH_SECONDS.spread);
  const onLine = (line: Buffer): void => {
    const { type, object } = parseBody(line) as
      WatchEvent | { type: 'BOOKMARK' | 'ERROR'; object: KubeObject };
    if (type === 'ERROR') {
      throw new ApiError(numberAt(object, 'code') ?? 500, stringAt(object, 'message') ?? 'the watch failed');
    }
    if (type !== 'BOOKMARK') follower.onEvent({ type, object: typed(object, resource) });
    position.resourceVersion = object.metadata.resourceVersion ?? position.resourceVersion;
    position.barren = 0;
  };
  const { resourceVersion } = position;
  await transport.stream(
    {
      path: pathOf(resource, { namespace }),
      query: {
        watch: true,
        allowWatchBookmarks: true,
        resourceVersion,
        timeoutSeconds,
        labelSelector,
        fieldSelector,
      },
      headers: metadataOnly ? METADATA_ONLY : undefined,
      timeoutMs: (timeoutSeconds + WATCH_SECONDS.grace) * 1000,
      signal,
    },
    splitLines(onLine),
    () => {
      onOpen();
      follower.onOpen?.();
    },
  );
}

function splitLines(onLine: (line: Buffer) => void): (chunk: Buffer) => void {
  let partial: Buffer[] = [];
  return (chunk) => {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      const tail = chunk.subarray(start, end);
      const line = partial.length > 0 ? Buffer.concat([...partial, tail]) : tail;
      partial = [];
      start = end + 1;
      if (line.length > 0) onLine(line);
    }
    if (start < chunk.length) partial.push(chunk.subarray(start));
  };
}
