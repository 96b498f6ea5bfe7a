import { CONTROLLER_NAME } from '../api/names.js';
import { refOf, type KubeObject } from '../api/object.js';
import { truncate } from '../api/text.js';
import { retryTransient } from './backoff.js';
import { hasCode } from './errors.js';
import type { Transport } from './transport.js';

export interface Notice {
  type: 'Normal' | 'Warning';
  reason: string;
  message: string;
}

/**
 * Records an Event about a cluster-scoped object. The Event is named for the object's resourceVersion, so a
 * retry after a lost reply, or a second leader, cannot record it twice.
 */
export async function postEvent(
  transport: Transport,
  about: KubeObject,
  notice: Notice,
  time: Date,
): Promise<void> {
  const { name, uid, resourceVersion } = about.metadata;
  const timestamp = time.toISOString();
  const body = {
    metadata: { name: `${name}.${resourceVersion}.${notice.reason.toLowerCase()}` },
    involvedObject: { ...refOf(about), uid, resourceVersion },
    ...notice,
    message: truncate(notice.message, 1024),
    source: { component: CONTROLLER_NAME },
    reportingComponent: CONTROLLER_NAME,
    firstTimestamp: timestamp,
    lastTimestamp: timestamp,
    count: 1,
  };
  const post = (): Promise<unknown> =>
    transport.json({ method: 'POST', path: '/api/v1/namespaces/default/events', body });
  await retryTransient(post).catch((error: unknown) => {
    if (!hasCode(error, 409)) throw error;
  });
}
