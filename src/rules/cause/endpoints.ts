import type { Query } from '../../api/object.js';
import type { V1EndpointSlice } from '@kubernetes/client-node';
import { latest, timeOf } from '../fields.js';
import type { Context } from '../result.js';
import type { Typed } from '../typed.js';

export type EndpointSlice = Typed<V1EndpointSlice>;

type ServiceName = { namespace?: string; name: string };

export function slicesQuery({ namespace, name }: ServiceName): Query {
  const selector = { matchLabels: { 'kubernetes.io/service-name': name } };
  return { group: 'discovery.k8s.io', version: 'v1', kind: 'EndpointSlice', namespace, selector };
}

/** A Service's EndpointSlices, or undefined while they cannot be read. */
export function slicesOf(service: ServiceName, context: Context): readonly EndpointSlice[] | undefined {
  return context.find<EndpointSlice>(slicesQuery(service));
}

/** An endpoint that does not say whether it is ready is taken to be. */
export function hasReadyEndpoint({ endpoints }: EndpointSlice): boolean {
  return (endpoints ?? []).some(({ conditions }) => conditions?.ready !== false);
}

export function lastChangeOf(slices: readonly EndpointSlice[]): number | undefined {
  return latest(
    slices.map(({ metadata }) =>
      timeOf(metadata.annotations?.['endpoints.kubernetes.io/last-change-trigger-time']),
    ),
  );
}
