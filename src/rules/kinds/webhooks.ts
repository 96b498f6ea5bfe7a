import { field, recordsAt, stringAt } from '../../api/json.js';
import type { KubeObject } from '../../api/object.js';
import { changedAtOf } from '../conditions.js';
import { latest, timeAt } from '../fields.js';
import { PASS, type Context, type Result } from '../result.js';
import { lookupFailure, worstResult } from './results.js';

type Backend = { state: 'serving' | 'unreadable' } | { state: 'down'; problem: string; changedAt?: number };

const NO_ENDPOINT = 'has no ready endpoint';

/** A Service without EndpointSlices is new, missing or an alias. Among files, its slices may just be left out. */
function backendWithoutSlices(namespace: string, name: string, context: Context): Backend {
  const query = { group: '', version: 'v1', namespace, name };
  if (!context.complete) {
    const [endpoints] = context.find({ ...query, kind: 'Endpoints' }) ?? [];
    const ready = recordsAt(endpoints, 'subsets').some((subset) => recordsAt(subset, 'addresses').length > 0);
    return endpoints && !ready ? { state: 'down', problem: NO_ENDPOINT } : { state: 'serving' };
  }
  const services = context.find({ ...query, kind: 'Service' });
  if (!services) return { state: 'unreadable' };
  if (stringAt(services[0], 'spec', 'type') === 'ExternalName') return { state: 'serving' };
  return { state: 'down', problem: services.length === 0 ? 'does not exist' : NO_ENDPOINT };
}

function backendOf(namespace: string, name: string, context: Context): Backend {
  const slices = context.find({
    group: 'discovery.k8s.io',
    version: 'v1',
    kind: 'EndpointSlice',
    namespace,
    selector: { matchLabels: { 'kubernetes.io/service-name': name } },
  });
  if (!slices) return { state: 'unreadable' };
  if (slices.length === 0) return backendWithoutSlices(namespace, name, context);
  // An endpoint that does not say whether it is ready is taken to be.
  const endpoints = slices.flatMap((slice) => recordsAt(slice, 'endpoints'));
  if (endpoints.some((endpoint) => field(endpoint, 'conditions', 'ready') !== false))
    return { state: 'serving' };
  const changes = slices.map(({ metadata }) =>
    timeAt(metadata, 'annotations', 'endpoints.kubernetes.io/last-change-trigger-time'),
  );
  return { state: 'down', problem: NO_ENDPOINT, changedAt: latest(changes) };
}

function judgeWebhook(configuration: KubeObject, webhook: unknown, context: Context): Result {
  const namespace = stringAt(webhook, 'clientConfig', 'service', 'namespace');
  const name = stringAt(webhook, 'clientConfig', 'service', 'name');
  if (!namespace || !name) return PASS;

  const service = `Service ${namespace}/${name}`;
  const optional = stringAt(webhook, 'failurePolicy') === 'Ignore';
  const backend = backendOf(namespace, name, context);
  if (backend.state !== 'down') {
    return backend.state === 'serving' || optional ? PASS : lookupFailure(`the endpoints of ${service}`);
  }
  const effect = optional ? 'is being skipped' : 'blocks the requests that it matches';
  return {
    outcome: optional ? 'Impaired' : 'NotReady',
    message: `webhook ${stringAt(webhook, 'name') ?? ''} ${effect}`,
    cause: `${service} ${backend.problem}`,
    changedAt: latest([changedAtOf(configuration), backend.changedAt]),
  };
}

/** Validating and mutating alike. `failurePolicy` defaults to `Fail`; a webhook called by URL cannot be checked. */
export function webhooksRule(configuration: KubeObject, context: Context): Result {
  return worstResult(
    recordsAt(configuration, 'webhooks').map((webhook) => judgeWebhook(configuration, webhook, context)),
  );
}
