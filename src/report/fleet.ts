import { compareText } from '../api/text.js';
import { compareVerdicts } from '../api/verdict.js';
import { describeFinding } from './findings.js';
import { outcomeOf, type Explanation } from './explanation.js';

/** One line's worth of a bundle. */
export interface Summary extends Pick<Explanation, 'name' | 'verdict' | 'since' | 'objects' | 'install'> {
  /** The first thing to look at. Absent if the bundle needs no attention. */
  message?: string;
}

export interface Fleet {
  total: number;
  /** Those that need attention, worst first. */
  bundles: Summary[];
}

export function summaryOf({
  name,
  verdict,
  since,
  objects,
  install,
  problems,
  warnings,
}: Explanation): Summary {
  const [worst] = problems;
  const finding = worst && describeFinding({ ...worst, message: worst.message ?? '' });
  const installing = install && `${install.reason}: ${install.message}`;
  const failure = install?.failed && verdict !== 'Broken' ? installing : undefined;
  return { name, verdict, since, objects, install, message: failure ?? finding ?? warnings[0] ?? installing };
}

export function fleetOf(summaries: readonly Summary[]): Fleet {
  const bundles = summaries
    .filter(({ message }) => message !== undefined)
    .sort((a, b) => compareVerdicts(outcomeOf(a), outcomeOf(b)) || compareText(a.name, b.name));
  return { total: summaries.length, bundles };
}
