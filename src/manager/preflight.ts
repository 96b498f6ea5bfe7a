import type { Logger } from 'pino';
import { field, recordsAt } from '../api/json.js';
import { API_VERSION, GROUP } from '../api/names.js';
import { messageOf } from '../api/text.js';
import type { Controller } from '../controllers/controller.js';
import { backoff, pause } from '../kube/backoff.js';
import { hasCode, ignoreNotFound } from '../kube/errors.js';
import { apiRoot } from '../kube/resource.js';
import type { Transport } from '../kube/transport.js';

const PLURALS = ['bundledeployments', 'probesets'];
const REMINDER_MS = 60_000;
const TIMEOUT_MS = 5000;
const GRANT = 'grant that to its identity, as the roles in deploy/ do';

interface Access {
  verb: string;
  group?: string;
  resource: string;
  subresource?: string;
  namespace?: string;
}

const ESSENTIAL: Access[] = PLURALS.flatMap((resource) => [
  { verb: 'list', group: GROUP, resource },
  { verb: 'watch', group: GROUP, resource },
  { verb: 'patch', group: GROUP, resource, subresource: 'status' },
]);

export interface PreflightOptions {
  /** Not fenced: asking about a permission is a POST, and a standby asks too. */
  transport: Transport;
  namespace: string;
  observeOnly: boolean;
  log: Logger;
}

/**
 * Says what the cluster lacks and what to do about it, and holds readiness back until it is there. It waits instead
 * of exiting, since a restart supplies none of it. Once it has passed it asks nothing more.
 */
export class Preflight implements Controller {
  private obstacle: string | undefined = 'the API server has not answered yet';

  constructor(private readonly options: PreflightOptions) {}

  readiness(): string | undefined {
    return this.obstacle;
  }

  async run(signal: AbortSignal): Promise<void> {
    const { log, transport } = this.options;
    let remindAt = 0;
    for (let failures = 1; ; failures++) {
      const obstacle = await this.inspect(signal).catch((error: unknown) => this.explain(error));
      if (signal.aborted) return;
      if (obstacle && (obstacle !== this.obstacle || performance.now() > remindAt)) {
        log.error(`${obstacle}. Retrying until then`);
        remindAt = performance.now() + REMINDER_MS;
      }
      this.obstacle = obstacle;
      if (!obstacle) break;
      await pause(backoff(failures, 250, 5000), signal);
    }
    log.info({ server: transport.server }, 'the cluster has the CRDs and grants the permissions');
    if (!signal.aborted) await new Promise((resolve) => signal.addEventListener('abort', resolve));
  }

  private async inspect(signal: AbortSignal): Promise<string | undefined> {
    const served = await this.options.transport
      .json({ path: apiRoot(API_VERSION), timeoutMs: TIMEOUT_MS, signal })
      .catch(ignoreNotFound);
    const names = recordsAt(served, 'resources').map(({ name }) => name);
    const missing = PLURALS.filter((plural) => !names.includes(plural));
    if (missing.length > 0) {
      const crds = missing.map((plural) => `${plural}.${GROUP}`).join(' and ');
      return `the cluster has no CRD that serves ${API_VERSION} for ${crds}; install the CRDs with "bundle-health crds | kubectl apply --server-side -f -"`;
    }
    const denied = await this.denied(ESSENTIAL, signal);
    if (denied) return `the controller has no permission to ${denied}; ${GRANT}`;
    await this.warnOfLimits(signal);
    return undefined;
  }

  /** Verdicts do not need these, so they do not hold readiness back. */
  private async warnOfLimits(signal: AbortSignal): Promise<void> {
    const { namespace, observeOnly, log } = this.options;
    const events = await this.denied([{ verb: 'create', resource: 'events', namespace: 'default' }], signal);
    if (events)
      log.warn(`no Event will be recorded: the controller has no permission to ${events}; ${GRANT}`);
    if (observeOnly) return;
    const secrets = await this.denied([{ verb: 'create', resource: 'secrets', namespace }], signal);
    if (secrets) {
      log.warn(
        `installs will fail: the controller has no permission to ${secrets}; ${GRANT}, or pass --observe-only`,
      );
    }
  }

  /** Those that are refused, in words; empty if none is. */
  private async denied(wanted: Access[], signal: AbortSignal): Promise<string> {
    const reviews = await Promise.all(
      wanted.map((resourceAttributes) =>
        this.options.transport.json({
          method: 'POST',
          path: '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews',
          body: { spec: { resourceAttributes } },
          timeoutMs: TIMEOUT_MS,
          signal,
        }),
      ),
    );
    return wanted
      .filter((_, index) => field(reviews[index], 'status', 'allowed') !== true)
      .map(describeAccess)
      .join(', ');
  }

  private explain(error: unknown): string {
    const { server } = this.options.transport;
    if (hasCode(error, 401)) return `${server} rejects the credentials; renew those in the kubeconfig`;
    if (hasCode(error, 403)) return `the controller has no permission: ${error.message}; ${GRANT}`;
    return `the API server is not available: ${messageOf(error)}; start the cluster, or name another with --kubeconfig or --context`;
  }
}

function describeAccess({ verb, resource, subresource, namespace }: Access): string {
  return `${verb} ${resource}${subresource ? `/${subresource}` : ''}${namespace ? ` in ${namespace}` : ''}`;
}
