import { numberAt, stringAt } from '../api/json.js';
import type { KubeObject } from '../api/object.js';
import { backoff, pause } from './backoff.js';
import { ApiError, hasCode } from './errors.js';
import { METADATA_LIST, METADATA_ONLY, pathOf, type Resource } from './resource.js';
import { parseBody, type Transport } from './transport.js';

const PAGE_SIZE = 250;
const LIST_TIMEOUT_MS = 30_000;
const NEWLINE = 0x0a;

/**
 * The server is asked to end each watch after 50 to 70 s. A watch that outlasts that by the grace period has
 * stalled, so silence is noticed within 80 s even for a kind that never changes.
 */
const WATCH_SECONDS = { least: 50, spread: 20, grace: 10 };

export interface Collection {
  resource: Resource;
  namespace?: string;
  labelSelector?: string;
  fieldSelector?: string;
  metadataOnly?: boolean;
}

export interface WatchEvent {
  type: 'ADDED' | 'MODIFIED' | 'DELETED';
  object: KubeObject;
}

export interface Page {
  items: KubeObject[];
  metadata: { resourceVersion: string; continue?: string; remainingItemCount?: number };
}

/** Lists leave out the type of their items, and metadata-only replies give the wrong one. */
function typed(item: KubeObject, { apiVersion, kind }: Resource): KubeObject {
  const { managedFields: _, ...metadata } = item.metadata;
  return { ...item, apiVersion, kind, metadata };
}

export async function listPage(
  transport: Transport,
  { resource, namespace, labelSelector, fieldSelector, metadataOnly }: Collection,
  paging: { limit: number; continue?: string },
  signal?: AbortSignal,
): Promise<Page> {
  const { items, metadata } = await transport.json<{
    items: KubeObject[] | null;
    metadata: Page['metadata'];
  }>({
    path: pathOf(resource, { namespace }),
    query: { labelSelector, fieldSelector, ...paging },
    headers: metadataOnly ? METADATA_LIST : undefined,
    timeoutMs: LIST_TIMEOUT_MS,
    signal,
  });
  return { items: (items ?? []).map((item) => typed(item, resource)), metadata };
}

/** Visits every object, holding one page at a time. Returns the resourceVersion of the list. */
export async function list(
  transport: Transport,
  collection: Collection,
  visit: (object: KubeObject) => void,
  signal?: AbortSignal,
): Promise<string> {
  let next: string | undefined;
  for (;;) {
    const { items, metadata } = await listPage(
      transport,
      collection,
      { limit: PAGE_SIZE, continue: next },
      signal,
    );
    items.forEach((item) => visit(item));
    next = metadata.continue;
    if (!next) return metadata.resourceVersion;
  }
}

export interface Follower {
  /** Reads the present state, at the start and whenever the watch cannot be resumed. */
  sync(): Promise<{ collection: Collection; resourceVersion: string }>;
  onEvent(event: WatchEvent): void;
  /** A watch was accepted. */
  onOpen?(): void;
  /** An attempt failed, and another will follow. */
  onError(error: unknown): void;
}

/** Syncs, then watches from there, through every failure, until the signal aborts. */
export async function follow(transport: Transport, follower: Follower, signal: AbortSignal): Promise<void> {
  let position: Position | undefined;
  let failures = 0;
  let interrupted = false;
  while (!signal.aborted) {
    let opened = Infinity;
    let wait = 0;
    try {
      if (position && interrupted && (await isAhead(transport, position, signal))) position = undefined;
      position ??= await follower.sync();
      interrupted = false;
      await watch(transport, position, follower, () => (opened = performance.now()), signal);
    } catch (error) {
      if (signal.aborted) return;
      interrupted = true;
      if (cannotResume(error)) position = undefined;
      if (error instanceof ApiError) wait = error.retryAfterMs ?? 0;
      follower.onError(error);
    }
    // Only a watch that held for a while is a success; one that ends at once must not be reopened in a spin.
    failures = performance.now() - opened > 1000 ? 0 : failures + 1;
    if (failures > 0) await pause(Math.max(wait, backoff(failures, 100, 5000)), signal);
  }
}

type Position = Awaited<ReturnType<Follower['sync']>>;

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

/**
 * Whether one resourceVersion of a kind is later than another. Kubernetes serves decimal counters; anything else
 * (from an aggregated API) cannot be ordered, so what arrived last is believed.
 */
export function isLater(version: string | undefined, than: string | undefined): boolean {
  if (!version || !than || !/^\d+$/.test(version + than)) return version !== than;
  return version.length === than.length ? version > than : version.length > than.length;
}
