import { stripVTControlCharacters, styleText } from 'node:util';
import { printable } from '../api/text.js';
import type { Verdict } from '../api/verdict.js';

export interface Screen {
  colour: boolean;
  /** Epoch milliseconds. */
  now: number;
}

export type SizedScreen = Screen & { width: number };

export interface Branch {
  text: string;
  children?: Branch[];
}

const STYLES = {
  Broken: 'red',
  Unknown: 'magenta',
  Progressing: 'cyan',
  Impaired: 'yellow',
  Healthy: 'green',
  heading: 'bold',
  aside: 'dim',
  warning: 'yellow',
  command: 'cyan',
} as const satisfies Record<Verdict, string> & Record<string, string>;

/** For output that goes to no terminal. */
const DEFAULT_WIDTH = 120;
const AGE_UNITS = { d: 86_400, h: 3600, m: 60 };

export function wantsColour({ isTTY }: { isTTY?: boolean }, env: NodeJS.ProcessEnv): boolean {
  return isTTY === true && !env.NO_COLOR && env.TERM !== 'dumb';
}

export function screenOf(stream: NodeJS.WriteStream, env = process.env): SizedScreen {
  const width = stream.columns || Math.trunc(Number(env.COLUMNS)) || DEFAULT_WIDTH;
  return { colour: wantsColour(stream, env), now: Date.now(), width };
}

/** Makes text safe to print, then styles it. */
export function paint(text: string, style: keyof typeof STYLES, { colour }: Pick<Screen, 'colour'>): string {
  return colour ? styleText(STYLES[style], printable(text), { validateStream: false }) : printable(text);
}

/** In the largest unit of which there are at least two. */
export function ageOf(time: string | undefined, { now }: Screen): string | undefined {
  const seconds = Math.max(0, (now - Date.parse(time ?? '')) / 1000);
  if (Number.isNaN(seconds)) return undefined;
  const [unit, size] = Object.entries(AGE_UNITS).find(([, each]) => seconds >= 2 * each) ?? ['s', 1];
  return `${Math.floor(seconds / size)}${unit}`;
}

export function treeLines(branches: readonly Branch[]): string[] {
  return branches.flatMap(({ text, children = [] }, index) => {
    const [joint, rail] = index === branches.length - 1 ? ['└─ ', '   '] : ['├─ ', '│  '];
    return [joint + text, ...treeLines(children).map((line) => rail + line)];
  });
}

/** Aligns cells that may already be styled. */
export function tableLines(rows: readonly string[][], gap = 2): string[] {
  const widthOf = (cell = ''): number => stripVTControlCharacters(cell).length;
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, widthOf(row[column])), 0),
  );
  return rows.map((row) =>
    row
      .map((cell, column) => cell + ' '.repeat((widths[column] ?? 0) - widthOf(cell)))
      .join(' '.repeat(gap))
      .trimEnd(),
  );
}

/** Cuts a line that may be styled to a number of columns. Only plain text may follow the place of the cut. */
export function cutTo(line: string, width: number): string {
  const over = stripVTControlCharacters(line).length - width;
  return over > 0 ? `${line.slice(0, -over - 1)}…` : line;
}

/** Breaks plain text into lines, between words where it can. */
export function wrapTo(text: string, width: number): string[] {
  if (text.length <= width) return [text];
  const columns = Math.max(20, width);
  return text.match(new RegExp(`\\S.{0,${columns - 1}}(?=\\s|$)|\\S{1,${columns}}`, 'gu')) ?? [];
}

/** A line on standard error that each call replaces, and that empty text removes. Only a terminal gets it. */
export function progressLine(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\u001b[K${text}`);
}

/** While the table is too wide, one more of its last `movable` columns goes beneath each row, whole. The first row is the heading. */
export function fittedTable(rows: readonly string[][], width: number, movable = 1): string[] {
  const columns = rows[0]?.length ?? 0;
  for (let kept = columns; ; kept--) {
    const lines = tableLines(rows.map((row) => row.slice(0, kept)));
    if (kept > columns - movable && lines.some((line) => cutTo(line, width) !== line)) continue;
    return lines.flatMap((line, index) => {
      const moved = index > 0 && rows[index]?.slice(kept).filter(Boolean).join(': ');
      return [line, ...(moved ? wrapTo(moved, width - 2).map((each) => `  ${each}`) : [])];
    });
  }
}
