import type {
  V1Endpoints,
  V1Service,
  V1ValidatingWebhook,
  V1ValidatingWebhookConfiguration,
} from '@kubernetes/client-node';
import { hasReadyEndpoint, lastChangeOf, slicesOf } from '../cause/endpoints.js';
import { changedAtOf } from '../conditions.js';
import { latest } from '../fields.js';
import { PASS, type Context, type Result } from '../result.js';
import type { Json, Typed } from '../typed.js';
import { lookupFailure, worstResult } from './results.js';

type Configuration = Typed<V1ValidatingWebhookConfiguration>;
type Backend = 'serving' | 'unreadable' | 'NoEndpoints' | 'MissingDependency';

/** A Service without EndpointSlices is new, missing or an alias. Among files, its slices may just be left out. */
function backendWithoutSlices(service: { namespace: string; name: string }, context: Context): Backend {
  const query = { group: '', version: 'v1', ...service };
  if (!context.complete) {
    const [endpoints] = context.find<Typed<V1Endpoints>>({ ...query, kind: 'Endpoints' }) ?? [];
    return !endpoints || endpoints.subsets?.some(({ addresses }) => addresses?.length)
      ? 'serving'
      : 'NoEndpoints';
  }
  const services = context.find<Typed<V1Service>>({ ...query, kind: 'Service' });
  if (!services) return 'unreadable';
  if (services[0]?.spec?.type === 'ExternalName') return 'serving';
  return services.length === 0 ? 'MissingDependency' : 'NoEndpoints';
}

function webhookResult(
  configuration: Configuration,
  webhook: Json<V1ValidatingWebhook>,
  context: Context,
): Result {
  const { namespace, name } = webhook.clientConfig.service ?? {};
  if (!namespace || !name) return PASS;

  const slices = slicesOf({ namespace, name }, context);
  if (slices?.some(hasReadyEndpoint)) return PASS;
  const backend = !slices
    ? 'unreadable'
    : slices.length > 0
      ? 'NoEndpoints'
      : backendWithoutSlices({ namespace, name }, context);
  const optional = webhook.failurePolicy === 'Ignore';
  if (backend === 'serving') return PASS;
  if (backend === 'unreadable')
    return optional ? PASS : lookupFailure(`the endpoints of Service ${namespace}/${name}`);
  return {
    outcome: optional ? 'Impaired' : 'NotReady',
    message: `webhook ${webhook.name} ${optional ? 'is being skipped' : 'blocks the requests that it matches'}`,
    causes: [{ reason: backend, object: { kind: 'Service', namespace, name } }],
    changedAt: latest([changedAtOf(configuration), lastChangeOf(slices ?? [])]),
  };
}

/** Validating and mutating alike. `failurePolicy` defaults to `Fail`; a webhook called by URL cannot be checked. */
export function webhooksRule(configuration: Configuration, context: Context): Result {
  return worstResult(
    (configuration.webhooks ?? []).map((webhook) => webhookResult(configuration, webhook, context)),
  );
}
