import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../../api/text.js';
import { pause } from '../../kube/backoff.js';
import { hasCode } from '../../kube/errors.js';
import type { Transport } from '../../kube/transport.js';
import { follow, type Follower } from '../../kube/watch.js';
import { leaseWarnings } from './lease.js';
import type { Page, Subject } from './subject.js';

/** A Lease goes stale with no event to say so. */
const LEASE_POLL_MS = 3000;
/** Changes that come closer together than this are shown as one. */
const FRAME_MS = 100;

export interface WatchOptions {
  transport: Transport;
  /** Of the Lease. */
  namespace: string;
  signal: AbortSignal;
  show(report: Page): void;
}

/**
 * Shows a subject that has been read, and again whenever its report changes, until the signal aborts. It rides out
 * a lost connection with a warning, and throws when the bundle is deleted or the watch is refused.
 */
export async function watchSubject(subject: Subject, options: WatchOptions): Promise<Page> {
  const { transport, namespace } = options;
  const ended = new AbortController();
  const signal = AbortSignal.any([options.signal, ended.signal]);
  let lease = await leaseWarnings(transport, namespace);
  let failure: unknown;
  let changed = false;

  const follower: Follower = {
    sync: async () => ({ collection: subject.collection, resourceVersion: await subject.read(signal) }),
    onEvent(event) {
      subject.absorb(event);
      changed = true;
    },
    onOpen() {
      failure = undefined;
      changed = true;
    },
    onError(error) {
      // 410 only asks for a new list.
      if (!hasCode(error, 410)) failure = error;
      changed = true;
    },
  };
  const pollLease = async (): Promise<void> => {
    while (!signal.aborted) {
      await pause(LEASE_POLL_MS, signal);
      const warnings = await leaseWarnings(transport, namespace, signal);
      changed ||= String(warnings) !== String(lease);
      lease = warnings;
    }
  };
  const report = async (): Promise<Page> => {
    if (hasCode(failure, 401, 403)) throw failure;
    return subject.report(
      failure ? [`the watch is down, and is being retried: ${messageOf(failure)}`] : lease,
    );
  };

  let shown = await report();
  options.show(shown);
  const background = Promise.all([follow(transport, follower, signal), pollLease()]);
  try {
    for (; !signal.aborted; await pause(FRAME_MS, signal)) {
      if (!changed) continue;
      changed = false;
      const next = await report();
      if (!isDeepStrictEqual(next.json, shown.json)) options.show((shown = next));
    }
    return shown;
  } finally {
    ended.abort();
    await background;
  }
}
