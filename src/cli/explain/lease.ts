import { numberAt, stringAt } from '../../api/json.js';
import { CONTROLLER_NAME, DEFAULT_NAMESPACE } from '../../api/names.js';
import { messageOf } from '../../api/text.js';
import { hasCode } from '../../kube/errors.js';
import { CLOCK_SKEW_MS, readControllerLease } from '../../kube/lease.js';
import type { Transport } from '../../kube/transport.js';

const READ_TIMEOUT_MS = 5000;

const CONSEQUENCE = 'so the status may be out of date';

export function leaseWarning(
  spec: unknown,
  namespace: string,
  now: number,
  name = CONTROLLER_NAME,
): string | undefined {
  const lease = `the controller's Lease ${namespace}/${name}`;
  if (!stringAt(spec, 'holderIdentity')) return `${lease} was released and has no holder, ${CONSEQUENCE}`;
  const renewed = stringAt(spec, 'renewTime');
  const expires = Date.parse(renewed ?? '') + (numberAt(spec, 'leaseDurationSeconds') ?? 0) * 1000;
  if (now <= expires + CLOCK_SKEW_MS) return undefined;
  const when = renewed ? `last renewed ${renewed.replace(/\.\d+/, '')}` : 'never renewed';
  return `${lease} is stale (${when}), ${CONSEQUENCE}`;
}

export async function isControllerNamespace(transport: Transport, namespace: string): Promise<boolean> {
  if (namespace === DEFAULT_NAMESPACE) return true;
  try {
    return Boolean(await readControllerLease(transport, namespace, { timeoutMs: READ_TIMEOUT_MS }));
  } catch (error) {
    if (hasCode(error, 403)) return false;
    throw error;
  }
}

/** A controller without --leader-elect has no Lease, and a reader of bundles need not be allowed to see it. */
export async function leaseWarnings(
  transport: Transport,
  namespace: string,
  signal?: AbortSignal,
): Promise<string[]> {
  try {
    const lease = await readControllerLease(transport, namespace, {
      timeoutMs: READ_TIMEOUT_MS,
      signal,
    });
    const warning = lease && leaseWarning(lease.spec, namespace, Date.now(), lease.metadata.name);
    return warning ? [warning] : [];
  } catch (error) {
    return hasCode(error, 403) ? [] : [`cannot read the controller's Lease: ${messageOf(error)}`];
  }
}
