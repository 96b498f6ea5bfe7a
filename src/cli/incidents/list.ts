import { formatRoughly } from '../../api/duration.js';
import { messageOf, printable, someOf } from '../../api/text.js';
import type { Transport } from '../../kube/transport.js';
import { listIncidents, selectIncidents, type StoredIncident } from '../../monitor/incident-record.js';
import { requireNamespace } from '../../monitor/names.js';
import {
  describeSpan,
  HARM_HEADING,
  harmRows,
  postmortemOf,
  timelineRows,
  viewOf,
  type IncidentView,
} from '../../report/postmortem.js';
import { getBundle } from '../bundles.js';
import { nothingFound, withCluster } from '../connect.js';
import { renderJson } from '../explain/render.js';
import { paint, screenOf, tableLines, wrapTo, type SizedScreen } from '../terminal.js';
import type { RecordOptions } from './options.js';
import { renderTable } from './table.js';

const HARMS_SHOWN = 20;
const ONLY_RECORDED_LABELS = "An incident has its applications' labels, and not those of their objects.";

function listRows(views: readonly IncidentView[]): string[][] {
  return [
    ['Name', 'State', 'Severity', 'Since', 'For', 'Applications', 'Cause'],
    ...views.map(({ name, state, severity, since, durationSeconds, bundles = [], summary = '' }) => [
      name,
      state,
      severity,
      since,
      formatRoughly(durationSeconds * 1000),
      someOf(bundles, 2),
      summary,
    ]),
  ];
}

function renderIncident(view: IncidentView, screen: SizedScreen): string {
  const { name, state, severity, summary = '', message } = view;
  const indented = (rows: string[][]): string[] =>
    tableLines(rows.map((row) => row.map(printable))).map((line) => `  ${line}`);
  const harms = harmRows(view);
  const rest = harms.length - HARMS_SHOWN;
  const style = state === 'Resolved' ? 'Healthy' : severity === 'critical' ? 'Broken' : 'warning';
  return [
    `${paint(`Incident ${name}`, 'heading', screen)}: ${paint(`${state}, ${severity}`, style, screen)}`,
    ...[summary, message, describeSpan(view)]
      .flatMap((text) => wrapTo(printable(text ?? ''), screen.width))
      .filter(Boolean),
    '',
    paint('What it harmed', 'heading', screen),
    ...indented([HARM_HEADING.map((word) => word.toUpperCase()), ...harms.slice(0, HARMS_SHOWN)]),
    ...(rest > 0 ? [`  and ${rest} more, which -o json lists`] : []),
    '',
    paint('Timeline', 'heading', screen),
    ...indented(timelineRows(view)),
    '',
  ].join('\n');
}

/** One that has been deleted is still named by its incidents. */
async function applicationNamed(
  name: string,
  all: readonly StoredIncident[],
  transport: Transport,
  { namespace }: RecordOptions,
): Promise<string> {
  if (all.some(({ status }) => status.bundles?.includes(name))) return name;
  const { metadata } = await getBundle(transport, name, namespace).catch((error: unknown) => {
    throw new Error(`there is no incident named ${name}, and ${messageOf(error)}`);
  });
  return metadata.name;
}

export function runIncidents(typed: string | undefined, options: RecordOptions): Promise<number> {
  return withCluster(options, async (transport, namespace) => {
    const { output, since, selector } = options;
    const screen = screenOf(process.stdout);
    const all = await listIncidents(transport);
    const name = typed?.replace(/^incidents?(\.[\w.]+)?\//i, '');
    const found = all.find((incident) => incident.name === name);
    if (!found) {
      const bundle = name && (await applicationNamed(name, all, transport, options));
      const filter = {
        since: since === undefined ? undefined : screen.now - since,
        namespace: bundle ? options.namespace : namespace,
        selector,
      };
      const views = selectIncidents(all, filter)
        .filter(({ status }) => !bundle || status.bundles?.includes(bundle))
        .map((incident) => viewOf(incident, screen.now));
      if (views.length === 0) await requireNamespace(transport, filter.namespace);
      if (views.length === 0 && selector) console.error(ONLY_RECORDED_LABELS);
      const text =
        views.length > 0
          ? renderTable(listRows(views), output, process.stdout.columns, 2)
          : nothingFound('incident', filter.namespace);
      process.stdout.write(output === 'json' ? renderJson(views, 2) : text);
      return 0;
    }
    const view = viewOf(found, screen.now);
    if (output === 'json') process.stdout.write(renderJson(view, 2));
    else process.stdout.write(output === 'markdown' ? postmortemOf(view) : renderIncident(view, screen));
    return 0;
  });
}
