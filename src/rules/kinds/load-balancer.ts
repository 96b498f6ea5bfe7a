import { field, recordsAt, stringAt } from '../../api/json.js';
import type { KubeObject } from '../../api/object.js';
import { PASS, type Result } from '../result.js';
import { resultOf } from './results.js';

/** Many working clusters have nothing that publishes an address. */
export function ingressRule(object: KubeObject): Result {
  const published = recordsAt(object.status, 'loadBalancer', 'ingress').length > 0;
  return published ? PASS : resultOf(object, 'Awaiting', 'has no load balancer address');
}

/** Endpoints are not read: the workload behind a Service is judged itself, and may be scaled to zero. */
export function serviceRule(service: KubeObject): Result {
  const externalIPs = field(service.spec, 'externalIPs');
  const addressed = Array.isArray(externalIPs) && externalIPs.length > 0;
  return stringAt(service.spec, 'type') === 'LoadBalancer' && !addressed ? ingressRule(service) : PASS;
}
