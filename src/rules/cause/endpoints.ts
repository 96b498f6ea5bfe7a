import type { V1EndpointSlice } from '@kubernetes/client-node';
import { latest, timeOf } from '../fields.js';
import type { Context } from '../result.js';
import type { Typed } from '../typed.js';

export type EndpointSlice = Typed<V1EndpointSlice>;

/** A Service's EndpointSlices, or undefined while they cannot be read. */
export function slicesOf(
  service: { namespace?: string; name: string },
  context: Context,
): readonly EndpointSlice[] | undefined {
  return context.find<EndpointSlice>({
    group: 'discovery.k8s.io',
    version: 'v1',
    kind: 'EndpointSlice',
    namespace: service.namespace,
    selector: { matchLabels: { 'kubernetes.io/service-name': service.name } },
  });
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
