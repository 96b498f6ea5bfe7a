import { conditionOf } from '../../api/bundle.js';
import { matchesLabels, type LabelSelector } from '../../api/labels.js';
import { kindOf } from '../../api/object.js';
import { compareText, plural, printable } from '../../api/text.js';
import { compareVerdicts, worstOf } from '../../api/verdict.js';
import { bundlesFor } from '../../discovery/bundles.js';
import { NAMESPACES, type Findings, type Found } from '../../discovery/find.js';
import { findVisible } from '../../discovery/scan.js';
import { Evaluator } from '../../engine/evaluator.js';
import { probesSelecting, readProbeSets } from '../../engine/probe-sets.js';
import type { Report } from '../../engine/report.js';
import { ListReader } from '../../kube/list-reader.js';
import { nextStatus } from '../../report/status.js';
import { readCriteria, type Criteria } from '../check/input.js';
import { withCluster, type ScopeOptions } from '../connect.js';
import { exitCodeFor } from '../exit.js';
import { renderJson } from '../explain/render.js';
import { progressLine, wantsColour } from '../terminal.js';
import { renderScan, type Scanned } from './render.js';

export interface ScanOptions extends ScopeOptions {
  selector?: LabelSelector;
  probes?: string[];
  progressDeadline?: number;
  output: 'text' | 'wide' | 'json';
}

const FORBIDDEN_SHOWN = 12;

/** Whether the application's own labels, together with those of any one of its objects, match. */
async function hasLabels(
  selector: LabelSelector,
  own: Record<string, string>,
  { members }: Report,
  reader: ListReader,
): Promise<boolean> {
  const reads = members.map(({ entry }) =>
    reader.readNow({ ...kindOf(entry), namespace: entry.namespace, name: entry.name }),
  );
  const ofObjects = (await Promise.all(reads)).flat().map(({ metadata }) => ({ ...own, ...metadata.labels }));
  return (ofObjects.length > 0 ? ofObjects : [own]).some((labels) => matchesLabels(selector, labels));
}

/** Judges each application as the controller would at first sight, with the cluster's ProbeSets if they may be read. */
async function judgeAll(
  found: Found[],
  reader: ListReader,
  { probes, health }: Criteria,
  selector?: LabelSelector,
): Promise<Scanned[]> {
  const sets = await readProbeSets(reader);
  let done = 0;
  const judged = bundlesFor(found).map(async ([each, bundle]): Promise<Scanned[]> => {
    const evaluator = new Evaluator(reader);
    const sharedProbes = [...probesSelecting(sets, bundle.metadata.labels), ...probes];
    const report = await evaluator
      .settle({ observe: each.observe, health, sharedProbes }, {}, reader)
      .finally(() => evaluator.close());
    progressLine(`Judged ${++done} of ${plural(found.length, 'application')}`);
    if (
      selector &&
      !(await hasLabels(selector, { ...each.labels, ...bundle.metadata.labels }, report, reader))
    )
      return [];
    const status = nextStatus(bundle, undefined, report, Date.now());
    const message = conditionOf(status, 'Healthy')?.message ?? '';
    return [
      { ...bundle, status, found: each, verdict: report.verdict, message, probeCounts: report.probeCounts },
    ];
  });
  return (await Promise.all(judged))
    .flat()
    .sort((a, b) => compareVerdicts(a.verdict, b.verdict) || compareText(a.metadata.name, b.metadata.name));
}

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
  const more = forbidden.length > FORBIDDEN_SHOWN ? ` and ${forbidden.length - FORBIDDEN_SHOWN} more` : '';
  return forbidden.length > 0
    ? [`Not allowed to read (forbidden): ${forbidden.slice(0, FORBIDDEN_SHOWN).join(', ')}${more}.`]
    : [];
}

function failureNotes({ unread }: Findings): string[] {
  return [...unread].flatMap(([what, why]) =>
    why.state === 'failed' && !why.forbidden ? `Cannot look for ${what}: ${why.message}` : [],
  );
}

function print(scanned: Scanned[], { output }: ScanOptions, namespace: string | undefined): void {
  const { stdout } = process;
  if (output === 'json') {
    const rows = scanned.map(({ metadata: { name }, found, verdict, message, status }) => {
      return {
        name,
        namespace: found.namespace,
        source: found.source,
        verdict,
        message,
        rootCause: status?.health?.rootCause,
      };
    });
    return void stdout.write(renderJson(rows, 2));
  }
  const width = output === 'wide' ? Infinity : stdout.columns || Number(process.env.COLUMNS) || Infinity;
  stdout.write(renderScan(scanned, namespace, { colour: wantsColour(stdout, process.env), width }));
}

export async function runScan(options: ScanOptions): Promise<number> {
  const criteria = await readCriteria(options.probes ?? [], options.progressDeadline);
  return withCluster(options, async (transport, namespace) => {
    const reader = new ListReader(transport, namespace === undefined);
    progressLine('Looking for applications');
    const findings = await reader.settle(() => findVisible(reader, namespace));
    const scanned = await judgeAll(findings.found, reader, criteria, options.selector).finally(() =>
      progressLine(''),
    );
    const scope = namespace && reader.read({ ...NAMESPACES, name: namespace });
    if (scope && scope.state === 'ready' && scope.objects.length === 0)
      throw new Error(`there is no namespace ${namespace}`);
    print(scanned, options, namespace);

    const failures = failureNotes(findings);
    // Workloads that could not even be listed might be in any state.
    const blind = findings.unread.has('unmanaged');
    const hint = blind && !namespace ? ['If your rights end at one namespace, name it with -n.'] : [];
    for (const note of [...probeNotes(criteria, scanned), ...forbiddenNotes(reader), ...failures, ...hint])
      console.error(printable(note));
    const verdicts = scanned.map(({ verdict }) => verdict);
    return exitCodeFor(
      worstOf(blind || failures.length > 0 || criteria.invalid ? [...verdicts, 'Unknown'] : verdicts),
    );
  });
}
