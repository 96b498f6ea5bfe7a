import { compareText } from '../api/text.js';
import type { BundleDeployment, RootCause } from '../api/types.js';
import { compareVerdicts, type Verdict } from '../api/verdict.js';
import { describeRootCause, keyOfRootCause } from './root-cause.js';

type Judged = Pick<BundleDeployment, 'metadata' | 'status'>;

/** The bundles that share a root cause. */
export interface Incident<T extends Judged = Judged> {
  key: string;
  rootCause: RootCause;
  /** Such as "worker-1 and worker-2 are cordoned". */
  summary: string;
  /** The worst of their verdicts. */
  verdict: Verdict;
  /** When the first of them got its present verdict. */
  since?: string;
  /** Worst first. */
  bundles: T[];
}

function verdictOf({ status }: Judged): Verdict {
  return status?.health?.state ?? 'Unknown';
}

/** Worst first, and then those that affect the most. A bundle with no root cause is in none. */
export function incidentsOf<T extends Judged>(bundles: Iterable<T>): Incident<T>[] {
  const incidents = new Map<string, Incident<T>>();
  const sorted = [...bundles].sort(
    (a, b) => compareVerdicts(verdictOf(a), verdictOf(b)) || compareText(a.metadata.name, b.metadata.name),
  );
  for (const bundle of sorted) {
    const { rootCause, findings, history } = bundle.status?.health ?? {};
    if (!rootCause) continue;
    const key = keyOfRootCause(rootCause);
    const incident = incidents.get(key) ?? {
      key,
      rootCause,
      summary: describeRootCause(rootCause, findings),
      verdict: verdictOf(bundle),
      bundles: [],
    };
    incident.bundles.push(bundle);
    const since = history?.at(-1)?.time;
    if (since && (!incident.since || since < incident.since)) incident.since = since;
    incidents.set(key, incident);
  }
  return [...incidents.values()].sort(
    (a, b) => compareVerdicts(a.verdict, b.verdict) || b.bundles.length - a.bundles.length,
  );
}
