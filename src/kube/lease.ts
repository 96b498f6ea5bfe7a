import type { KubeObject } from '../api/object.js';
import { ignoreNotFound } from './errors.js';
import { createIn } from './namespace.js';
import { pathOf, type Resource } from './resource.js';
import type { Request, Transport } from './transport.js';
import type { WatchLoop } from './watch-loop.js';
import { watchOne, type ObjectListener } from './watch-one.js';

const LEASES: Resource = {
  apiVersion: 'coordination.k8s.io/v1',
  kind: 'Lease',
  plural: 'leases',
  namespaced: true,
};

export interface LeaseSpec {
  holderIdentity?: string;
  leaseDurationSeconds?: number;
  acquireTime?: string;
  renewTime?: string;
  leaseTransitions?: number;
}

export interface Lease extends KubeObject {
  spec?: LeaseSpec;
}

export type Deadline = Pick<Request, 'timeoutMs' | 'signal'>;

/** One Lease, with compare-and-swap writes. */
export interface LeaseLock {
  read(deadline: Deadline): Promise<Lease | undefined>;
  /** Fails with 409 unless `expected` is the stored version; undefined expects that there is no Lease. */
  write(expected: Lease | undefined, spec: LeaseSpec, deadline: Deadline): Promise<Lease>;
  watch(listener: ObjectListener): Pick<WatchLoop, 'problem' | 'stop'>;
}

export function leaseLock(transport: Transport, namespace: string, name: string): LeaseLock {
  const path = pathOf(LEASES, { namespace, name });
  return {
    read: (deadline) => transport.json<Lease>({ path, ...deadline }).catch(ignoreNotFound),
    write(expected, spec, deadline) {
      if (expected) return transport.json({ method: 'PUT', path, body: { ...expected, spec }, ...deadline });
      const body = { metadata: { name }, spec };
      return createIn(transport, namespace, { path: pathOf(LEASES, { namespace }), body, ...deadline });
    },
    watch: (listener) => watchOne(transport, { resource: LEASES, namespace, name }, listener),
  };
}

/** A MicroTime, which the API server accepts only with six fractional digits. */
export function microTime(time: Date): string {
  return time.toISOString().replace('Z', '000Z');
}
