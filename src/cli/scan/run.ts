import { formatSelector } from '../../api/labels.js';
import { NAMESPACES } from '../../api/object.js';
import { compareText, plural, printable, someOf } from '../../api/text.js';
import type { BundleDeployment } from '../../api/types.js';
import { compareVerdicts, worstOf } from '../../api/verdict.js';
import type { Coverage } from '../../discovery/coverage.js';
import type { Search } from '../../monitor/applications.js';
import { ignoring } from '../../kube/errors.js';
import type { ListReader } from '../../kube/list-reader.js';
import { lentLabels, withLabels } from '../../monitor/labels.js';
import { liveScope, survey } from '../../monitor/survey.js';
import { selectBundles } from '../bundles.js';
import { readCriteria, type Criteria } from '../check/input.js';
import { withCluster, type ScopeOptions } from '../connect.js';
import { exitCodeFor } from '../exit.js';
import { renderJson } from '../explain/render.js';
import { readAdvice } from '../advice.js';
import { progressLine, wantsColour, wrapTo } from '../terminal.js';
import { coverageLines, renderScan, type Scanned } from './render.js';
import type { Subject } from './subject.js';

export interface ScanOptions extends ScopeOptions {
  from?: string;
  now?: number;
  probes?: string[];
  progressDeadline?: number;
  output: 'text' | 'wide' | 'json';
}

const FORBIDDEN_SHOWN = 12;

function probeNotes({ probes }: Criteria, scanned: readonly Scanned[]): string[] {
  return probes.map(({ spec: { name }, error }) => {
    const sum = (part: 'selected' | 'failing'): number =>
      scanned.reduce((total, { probeCounts }) => total + (probeCounts[name]?.[part] ?? 0), 0);
    if (error) return `probe "${name}" is invalid: ${error}`;
    return sum('selected') === 0
      ? `probe "${name}" selects no object`
      : `probe "${name}" selects ${plural(sum('selected'), 'object')}; failing: ${sum('failing')}`;
  });
}

function forbiddenNotes(reader: ListReader): string[] {
  const forbidden = [...reader.forbidden].sort();
  return forbidden.length > 0
    ? [`Not allowed to read (forbidden): ${someOf(forbidden, FORBIDDEN_SHOWN)}.`]
    : [];
}

function failureNotes({ unread }: Search): string[] {
  return [...unread].flatMap(([what, why]) =>
    why.state === 'failed' && !why.forbidden ? `Cannot look for ${what}: ${why.message}` : [],
  );
}

function print(
  scanned: Scanned[],
  coverage: Coverage,
  { output: format, selector }: ScanOptions,
  { namespace, name: whole }: Subject,
): void {
  const { stdout } = process;
  if (format === 'json') {
    const rows = scanned.map(
      ({ metadata: { name }, found, verdict, message, status, advice: { output, undo } }) => ({
        name,
        namespace: found.namespace,
        source: found.source,
        verdict,
        message,
        rootCause: status?.health?.rootCause,
        changes: status?.health?.changes,
        output: output.length > 0 ? output : undefined,
        undo,
      }),
    );
    stdout.write(renderJson(rows, 2));
    if (coverage.unwatched.length > 0) console.error(coverageLines(coverage).join('\n'));
    return;
  }
  const width = format === 'wide' ? Infinity : stdout.columns || Number(process.env.COLUMNS) || Infinity;
  if (selector && scanned.length === 0)
    return console.log(`No application matches the selector ${formatSelector(selector)}.`);
  stdout.write(renderScan(scanned, namespace, { colour: wantsColour(stdout, process.env), width }, whole));
  if (scanned.length + coverage.unwatched.length > 0)
    console.log(
      coverageLines(coverage)
        .flatMap((line) => wrapTo(line, width))
        .join('\n'),
    );
}

/** `stored` are the cluster's BundleDeployments, for `-l` to match their labels. */
async function scan(
  subject: Subject,
  criteria: Criteria,
  options: ScanOptions,
  stored: readonly BundleDeployment[] = [],
): Promise<number> {
  const { reader, namespace } = subject;
  progressLine('Looking for applications');
  const onProgress = (done: number, total: number): void =>
    progressLine(`Judged ${done} of ${plural(total, 'application')}`);
  const { search, judged } = await survey(subject, criteria, onProgress).finally(() => progressLine(''));
  const lentTo = lentLabels(stored);
  const advised = await Promise.all(
    judged.map(async (each) => ({
      ...each,
      metadata: { ...each.metadata, labels: { ...lentTo(each), ...each.metadata.labels } },
      advice: await readAdvice(each, reader, subject.flags),
    })),
  );
  const scanned = (await withLabels(options.selector, advised, reader)).sort(
    (a, b) => compareVerdicts(a.verdict, b.verdict) || compareText(a.metadata.name, b.metadata.name),
  );
  const scope = namespace && reader.read({ ...NAMESPACES, name: namespace });
  if (scope && scope.state === 'ready' && scope.objects.length === 0)
    throw new Error(`there is no namespace ${namespace}`);
  print(scanned, search.coverage, options, subject);

  const failures = failureNotes(search);
  // Workloads that could not even be listed might be in any state.
  const blind = search.unread.has('unmanaged');
  const hint = blind && !namespace ? ['If your rights end at one namespace, name it with -n.'] : [];
  for (const note of [...probeNotes(criteria, scanned), ...subject.notes(), ...failures, ...hint])
    console.error(printable(note));
  const verdicts = scanned.map(({ verdict }) => verdict);
  return exitCodeFor(
    worstOf(
      blind || subject.incomplete || failures.length > 0 || criteria.invalid
        ? [...verdicts, 'Unknown']
        : verdicts,
    ),
  );
}

export async function runScan(options: ScanOptions): Promise<number> {
  const criteria = await readCriteria(options.probes ?? [], options.progressDeadline);
  if (options.from !== undefined) {
    const { snapshotSubject } = await import('./from.js');
    return scan(await snapshotSubject(options.from, options.namespace, options.now), criteria, options);
  }
  if (options.now !== undefined) throw new Error('--now needs --from: a live cluster is judged as it is');
  return withCluster(options, async (transport, namespace) => {
    const stored =
      options.selector &&
      (await selectBundles(transport, { namespace }, (each) => each).catch(ignoring(403)));
    const scope = liveScope(transport, namespace, options);
    const notes = (): string[] => forbiddenNotes(scope.reader);
    return scan({ ...scope, name: 'cluster', flags: options, notes }, criteria, options, stored?.selected);
  });
}
