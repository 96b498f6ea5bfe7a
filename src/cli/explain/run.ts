import { DEFAULT_NAMESPACE } from '../../api/names.js';
import { timestampInSeconds } from '../../health/time.js';
import { hasCode } from '../../kube/errors.js';
import type { Transport } from '../../kube/transport.js';
import { LeaseCheck } from '../../monitor/controller-check.js';
import { requireNamespace } from '../../monitor/names.js';
import { isIn, memberOf, type FleetMember } from '../../report/fleet.js';
import { getApplication, selectBundles } from '../bundles.js';
import { namespaceFor, openTransport, type ScopeOptions } from '../connect.js';
import { exitCodeFor } from '../exit.js';
import { paint, screenOf } from '../terminal.js';
import { renderJson } from './render.js';
import { type Page, type Scope, bundlePage, fleetPage, leaseWarnings } from './pages.js';
import { watchPages } from './watch.js';

export interface ExplainOptions extends ScopeOptions {
  why?: boolean;
  /** In milliseconds. */
  since?: number;
  watch?: boolean;
  output: 'text' | 'json';
}

function print(report: Page, { output, watch }: ExplainOptions): void {
  const screen = screenOf(process.stdout);
  if (output === 'json') {
    process.stdout.write(renderJson(report.json, watch ? undefined : 2));
  } else if (watch) {
    const rule = paint(`── ${timestampInSeconds(screen.now)} ──`, 'aside', screen);
    process.stdout.write(`${rule}\n${report.text(screen)}\n`);
  } else {
    process.stdout.write(report.text(screen));
  }
}

/** `-n` filters, unless it names the controller's namespace: then it says where the Lease is. */
async function namespacesOf(
  transport: Transport,
  options: ExplainOptions,
): Promise<{ filter?: string; home: string }> {
  const [namespace, { controllerNamespace }] = [namespaceFor(options, transport), options];
  if (!namespace || controllerNamespace)
    return { filter: namespace, home: controllerNamespace ?? DEFAULT_NAMESPACE };
  const hasLease = async (): Promise<boolean> => {
    const { controller } = await new LeaseCheck(transport, namespace).read();
    return controller !== undefined && controller.state !== 'unseen';
  };
  return namespace === DEFAULT_NAMESPACE || (await hasLease())
    ? { home: namespace }
    : { filter: namespace, home: DEFAULT_NAMESPACE };
}

/** Where there is no BundleDeployment, or the user may read none, the applications are judged live. */
async function readFleet(
  transport: Transport,
  scope: Scope,
): Promise<{ members: FleetMember[]; isLive: boolean; gaps?: string[]; isPartial?: boolean }> {
  let refusal: unknown;
  const stored = await selectBundles(transport, scope, memberOf).catch((error: unknown) => {
    if (!hasCode((refusal = error), 403)) throw error;
  });
  if (!stored?.selected.length) await requireNamespace(transport, scope.namespace);
  if (stored?.total) return { members: stored.selected, isLive: false, isPartial: !stored.isCovered };
  const { surveyCluster } = await import('../live.js');
  const { judged, gaps } = await surveyCluster(scope.cluster, scope.namespace);
  if (refusal && gaps.length > 0) throw refusal;
  return { members: judged.map(memberOf), isLive: true, gaps };
}

/** Returns the exit code; with `watch`, that of the last page shown. */
export async function runExplain(typed: string | undefined, options: ExplainOptions): Promise<number> {
  if (typed !== undefined && options.selector) throw new Error('give a name or -l, not both');
  const since = options.since === undefined ? undefined : Date.now() - options.since;
  if (typed === undefined && options.why) throw new Error('--why needs a name');
  const done = new AbortController();
  const transport = openTransport(options, done.signal);
  const show = (page: Page): void => print(page, options);
  try {
    const { filter, home } = await namespacesOf(transport, options);
    const why = options.why ? typed : undefined;
    const scope = { cluster: options, namespace: filter, selector: options.selector, since, why };
    const lease = new LeaseCheck(transport, home);
    const warnings = lease.read(done.signal).then(leaseWarnings);
    const lookup = { ...options, namespace: options.namespace && filter };
    const one =
      typed === undefined
        ? undefined
        : await getApplication(transport, typed, lookup, { preferred: options.namespace });
    const fleet = one ? undefined : await readFleet(transport, scope);
    const pageWith = (said: string[]): Page | Promise<Page> =>
      one
        ? bundlePage(transport, one.bundle, scope, said)
        : fleetPage(fleet?.members ?? [], scope, said, fleet);
    const isLive = (one ?? fleet)?.isLive;
    const subject = { transport, name: one?.bundle.metadata.name, scope, lease, home, isLive };
    const said = await warnings;
    if (one && lookup.namespace && !isIn(lookup.namespace, one.bundle))
      said.push(`${one.bundle.metadata.name} has no object in the namespace ${lookup.namespace}`);
    const page = await (options.watch ? watchPages(subject, pageWith, show) : pageWith(said));
    if (!options.watch) show(page);
    return exitCodeFor(page.outcome);
  } finally {
    done.abort();
  }
}
