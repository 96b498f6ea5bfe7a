import { timestampInSeconds } from '../../health/time.js';
import { findLogin } from '../../kube/kubeconfig.js';
import { Transport } from '../../kube/transport.js';
import { exitCodeFor } from '../exit.js';
import { paint, wantsColour } from '../terminal.js';
import type { ClusterFlags } from '../../report/commands.js';
import { leaseWarnings } from './lease.js';
import { renderJson } from './render.js';
import { allBundles, getBundle, oneBundle, type Page, type Subject } from './subject.js';
import { watchSubject } from './watch.js';

export interface ExplainOptions extends ClusterFlags {
  namespace: string;
  watch?: boolean;
  output: 'text' | 'json';
}

function print(report: Page, { output, watch }: ExplainOptions): void {
  const screen = { colour: wantsColour(process.stdout, process.env), now: Date.now() };
  if (output === 'json') {
    process.stdout.write(renderJson(report.json, watch ? undefined : 2));
  } else if (watch) {
    const rule = paint(`── ${timestampInSeconds(screen.now)} ──`, 'aside', screen);
    process.stdout.write(`${rule}\n${report.text(screen)}\n`);
  } else {
    process.stdout.write(report.text(screen));
  }
}

async function readSubject(
  transport: Transport,
  name: string | undefined,
  cluster: ClusterFlags,
): Promise<Subject> {
  if (name !== undefined) return oneBundle(transport, await getBundle(transport, name), cluster);
  const subject = allBundles(transport, cluster);
  await subject.read();
  return subject;
}

function untilInterrupted(): AbortSignal {
  const interrupted = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => interrupted.abort());
  return interrupted.signal;
}

/** Returns the exit code; with `watch`, that of the last report shown. */
export async function runExplain(name: string | undefined, options: ExplainOptions): Promise<number> {
  const { namespace } = options;
  const transport = new Transport(findLogin(options));
  const show = (report: Page): void => print(report, options);
  try {
    const subject = await readSubject(transport, name, options);
    if (options.watch) {
      const last = await watchSubject(subject, { transport, namespace, show, signal: untilInterrupted() });
      return exitCodeFor(last.outcome);
    }
    const report = subject.report(await leaseWarnings(transport, namespace));
    show(report);
    return exitCodeFor(report.outcome);
  } finally {
    transport.close();
  }
}
