import { numberAt, stringAt } from '../../api/json.js';
import { CONTROLLER_NAME, DEFAULT_NAMESPACE } from '../../api/names.js';
import { messageOf } from '../../api/text.js';
import { hasCode } from '../../kube/errors.js';
import { leaseLock } from '../../kube/lease.js';
import type { Transport } from '../../kube/transport.js';

/** The Lease carries the controller's clock, and is read against this machine's. */
const CLOCK_SKEW_MS = 15_000;
const READ_TIMEOUT_MS = 5000;

const CONSEQUENCE = 'so the status may be out of date';

export function leaseWarning(spec: unknown, namespace: string, now: number): string | undefined {
  const lease = `the controller's Lease ${namespace}/${CONTROLLER_NAME}`;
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
    return Boolean(
      await leaseLock(transport, namespace, CONTROLLER_NAME).read({ timeoutMs: READ_TIMEOUT_MS }),
    );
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
    const lease = await leaseLock(transport, namespace, CONTROLLER_NAME).read({
      timeoutMs: READ_TIMEOUT_MS,
      signal,
    });
    const warning = lease && leaseWarning(lease.spec, namespace, Date.now());
    return warning ? [warning] : [];
  } catch (error) {
    return hasCode(error, 403) ? [] : [`cannot read the controller's Lease: ${messageOf(error)}`];
  }
}
