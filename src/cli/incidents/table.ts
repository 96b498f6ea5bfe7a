import { printable } from '../../api/text.js';
import { markdownTable } from '../../report/markdown.js';
import { fittedTable } from '../terminal.js';
import type { RecordOptions } from './options.js';

/** The first row is the heading. */
export function renderTable(
  [heading = [], ...rows]: string[][],
  output: RecordOptions['output'],
  width = Infinity,
  movable?: number,
): string {
  const lines =
    output === 'markdown'
      ? markdownTable([heading, ...rows])
      : fittedTable(
          [heading.map((word) => word.toUpperCase()), ...rows.map((row) => row.map(printable))],
          width,
          movable,
        );
  return `${lines.join('\n')}\n`;
}
