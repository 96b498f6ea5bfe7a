import type { LabelSelector } from '../../api/labels.js';
import { DEFAULT_NAMESPACE } from '../../api/names.js';
import { timestampInSeconds } from '../../health/time.js';
import { findLogin } from '../../kube/kubeconfig.js';
import { Transport } from '../../kube/transport.js';
import { getBundle } from '../bundles.js';
import { exitCodeFor } from '../exit.js';
import { paint, wantsColour } from '../terminal.js';
import type { ClusterFlags } from '../../report/commands.js';
import { isControllerNamespace, leaseWarnings } from './lease.js';
import { renderJson } from './render.js';
import { allBundles, oneBundle, type Page, type Scope, type Subject } from './subject.js';
import { watchSubject } from './watch.js';

/** For output that goes to no terminal. */
const DEFAULT_WIDTH = 120;

export interface ExplainOptions extends ClusterFlags {
  namespace?: string;
  controllerNamespace?: string;
  selector?: LabelSelector;
  /** In milliseconds. */
  since?: number;
  watch?: boolean;
  output: 'text' | 'json';
}

function print(report: Page, { output, watch }: ExplainOptions): void {
  const width = process.stdout.columns || Math.trunc(Number(process.env.COLUMNS)) || DEFAULT_WIDTH;
  const screen = { colour: wantsColour(process.stdout, process.env), now: Date.now(), width };
  if (output === 'json') {
    process.stdout.write(renderJson(report.json, watch ? undefined : 2));
  } else if (watch) {
    const rule = paint(`── ${timestampInSeconds(screen.now)} ──`, 'aside', screen);
    process.stdout.write(`${rule}\n${report.text(screen)}\n`);
  } else {
    process.stdout.write(report.text(screen));
  }
}

async function readSubject(transport: Transport, name: string | undefined, scope: Scope): Promise<Subject> {
  if (name !== undefined) return oneBundle(transport, await getBundle(transport, name), scope);
  const subject = allBundles(transport, scope);
  await subject.read();
  return subject;
}

/** `-n` filters, unless it names the controller's namespace: then it says where the Lease is. */
async function namespacesOf(
  transport: Transport,
  { namespace, controllerNamespace }: ExplainOptions,
): Promise<{ filter?: string; lease: string }> {
  if (!namespace || controllerNamespace)
    return { filter: namespace, lease: controllerNamespace ?? DEFAULT_NAMESPACE };
  const isLease = await isControllerNamespace(transport, namespace);
  return isLease ? { lease: namespace } : { filter: namespace, lease: DEFAULT_NAMESPACE };
}

function untilInterrupted(): AbortSignal {
  const interrupted = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => interrupted.abort());
  return interrupted.signal;
}

/** Returns the exit code; with `watch`, that of the last report shown. */
export async function runExplain(name: string | undefined, options: ExplainOptions): Promise<number> {
  const { selector } = options;
  if (name !== undefined && selector) throw new Error('give a name or -l, not both');
  const since = options.since === undefined ? undefined : Date.now() - options.since;
  const transport = new Transport(findLogin(options));
  const show = (report: Page): void => print(report, options);
  const done = new AbortController();
  try {
    const { filter, lease: namespace } = await namespacesOf(transport, options);
    const warnings = options.watch ? [] : leaseWarnings(transport, namespace, done.signal);
    const subject = await readSubject(transport, name, {
      cluster: options,
      namespace: filter,
      selector,
      since,
    });
    if (options.watch) {
      const last = await watchSubject(subject, { transport, namespace, show, signal: untilInterrupted() });
      return exitCodeFor(last.outcome);
    }
    const report = await subject.report(await warnings);
    show(report);
    return exitCodeFor(report.outcome);
  } finally {
    done.abort();
    transport.close();
  }
}
