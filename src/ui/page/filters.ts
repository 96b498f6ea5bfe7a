import { matchesLabels, parseSelector, type LabelSelector } from '../../api/labels.js';
import { messageOf } from '../../api/text.js';
import type { Overview, Row } from '../protocol.js';

export interface Filters {
  /** Words that must all occur. */
  q?: string;
  namespace?: string;
  /** As `kubectl -l` takes it. */
  label?: string;
  verdict?: string;
}

/** The rows that pass every filter but the verdict's. A selector that cannot be read filters nothing. */
export function applyFilters(
  { rows, incidents }: Pick<Overview, 'rows' | 'incidents'>,
  { q = '', namespace, label = '' }: Filters,
): { rows: Row[]; labelError?: string } {
  let selector: LabelSelector | undefined;
  let labelError: string | undefined;
  try {
    if (label.trim()) selector = parseSelector(label);
  } catch (error) {
    labelError = messageOf(error);
  }
  const words = q.toLowerCase().split(/\s+/).filter(Boolean);
  const causes = new Map(incidents.flatMap(({ summary, bundles }) => bundles.map((name) => [name, summary])));
  const passes = (row: Row): boolean => {
    if ((namespace && row.namespace !== namespace) || !matchesLabels(selector, row.labels)) return false;
    const text = [row.name, row.namespace, row.message, causes.get(row.name)].join(' ').toLowerCase();
    return words.every((word) => text.includes(word));
  };
  return { rows: rows.filter(passes), labelError };
}
