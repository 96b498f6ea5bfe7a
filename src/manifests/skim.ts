// A reader for the plain, indented YAML that charts render, many times quicker than the full parser. It checks every
// line, and gives up on anything that it does not know to be valid: anchors, tags, most brackets, and every mistake.

import { keyText, resolvePlain } from './scalar.js';

/** Stands for a string that has escapes or spans lines. Such a string is checked, but not put together. */
export const SKIPPED = '\0';

const MAX_DEPTH = 100;

/** Control characters, special spaces and line ends, and byte-order marks. */
const ODD_CHARACTER =
  /[^\t\n -~\u00a1-\u1fff\u2010-\u2027\u2030-\u205e\u2070-\u2fff\u3001-\ufefe\uff00-\ufffc]/;

const KEY = /(?:(\w[\w./-]{0,400})|"([\w./ :-]{0,400})"|'([\w./ :-]{0,400})'):(?: +|$)/y;
const DASH = /-(?: +|$)/y;
const PLAIN_START = /[\w$()+./;<=\\^~\u00a1-\uffff]|-[^ ]/y;
const BLOCK_HEADER = /^[|>][+-]?(?: +#.*| *)$/;
const LINE_END = /(?: +#.*| *)$/y;
const DOUBLE_QUOTED = /(?:[^"\\]+|\\(?:["\\/nrt ]|u[\da-fA-F]{4}|$))*/y;
const SINGLE_QUOTED = /(?:[^']+|'')*/y;
const LIST_ITEM = / *(?:"([^"\\]*)"|'([^']*)'|(\w[\w./-]*)) *([,\]])/y;

class Unsure extends Error {}

function expect(condition: unknown): asserts condition {
  if (!condition) throw new Unsure();
}

/** Where a sticky pattern's match ends, or -1. */
function endOf(pattern: RegExp, line: string, start: number): number {
  pattern.lastIndex = start;
  return pattern.test(line) ? pattern.lastIndex : -1;
}

function indentOf(line: string): number {
  let indent = 0;
  while (indent < line.length && line.charCodeAt(indent) === 32) indent++;
  return indent;
}

function plainValue(text: string): unknown {
  const value = resolvePlain(text);
  expect(typeof value !== 'number' || Number.isFinite(value));
  return typeof value === 'bigint' ? Number(value) : value;
}

function plainKey(text: string): string {
  const key = resolvePlain(text);
  expect(key !== null);
  return keyText(key);
}

/** In `parent`, each method takes the column of the key or dash that the value belongs to. */
class Skimmer {
  private row = -1;
  private line = '';
  /** Of the next thing to read, or -1 at the end. */
  private column = -1;

  constructor(private readonly lines: readonly string[]) {}

  document(): unknown {
    this.nextLine();
    if (this.column === -1) return null;
    const value = this.mapping(0);
    expect(this.column === -1);
    return value;
  }

  /** Moves to the next line that is neither blank nor a comment. Says whether it passed a comment. */
  private nextLine(): boolean {
    let comment = false;
    while (++this.row < this.lines.length) {
      this.line = this.lines[this.row] ?? '';
      this.column = indentOf(this.line);
      if (this.column === this.line.length) continue;
      expect(!this.line.includes('\t'));
      if (this.line[this.column] !== '#') return comment;
      comment = true;
    }
    this.column = -1;
    return comment;
  }

  private isAt(pattern: RegExp): boolean {
    return endOf(pattern, this.line, this.column) !== -1;
  }

  private get isAtLineEnd(): boolean {
    return this.column === this.line.length || this.line[this.column] === '#';
  }

  private endLine(from: number): void {
    expect(from === this.line.length || endOf(LINE_END, this.line, from) !== -1);
    this.nextLine();
  }

  private node(parent: number, depth: number): unknown {
    if (this.column <= parent) return null;
    expect(depth < MAX_DEPTH);
    if (this.isAt(DASH)) return this.sequence(depth + 1);
    return this.isAt(KEY) ? this.mapping(depth + 1) : this.value(parent);
  }

  /** What follows a key or a dash that ends its line. A key's list may be indented no further than the key. */
  private nodeBelow(parent: number, depth: number, afterKey: boolean): unknown {
    const comment = this.nextLine();
    if (afterKey && this.column === parent && this.isAt(DASH)) return this.sequence(depth + 1);
    // The full parser lets a comment's indentation change where a string below it ends.
    expect(!comment || this.column <= parent || this.isAt(DASH) || this.isAt(KEY));
    return this.node(parent, depth);
  }

  private mapping(depth: number): Record<string, unknown> {
    const { column } = this;
    const mapping: Record<string, unknown> = {};
    while (this.column === column) {
      KEY.lastIndex = column;
      const match = KEY.exec(this.line);
      expect(match);
      const key = match[1] === undefined ? (match[2] ?? match[3] ?? '') : plainKey(match[1]);
      expect(key !== '__proto__');
      this.column = KEY.lastIndex;
      mapping[key] = this.isAtLineEnd ? this.nodeBelow(column, depth, true) : this.value(column);
    }
    expect(this.column < column);
    return mapping;
  }

  private sequence(depth: number): unknown[] {
    const { column } = this;
    const items: unknown[] = [];
    while (this.column === column && this.isAt(DASH)) {
      this.column = DASH.lastIndex;
      items.push(this.isAtLineEnd ? this.nodeBelow(column, depth, false) : this.node(column, depth));
    }
    expect(this.column <= column);
    return items;
  }

  private value(parent: number): unknown {
    switch (this.line[this.column]) {
      case '"':
        return this.quoted(parent, DOUBLE_QUOTED, '"', '\\');
      case "'":
        return this.quoted(parent, SINGLE_QUOTED, "'", "''");
      case '|':
      case '>':
        return this.block(parent);
      case '[':
        return this.bracketedList();
      case '{':
        expect(this.line[this.column + 1] === '}');
        this.endLine(this.column + 2);
        return {};
      default:
        return this.plain(parent);
    }
  }

  private plain(parent: number): unknown {
    expect(this.isAt(PLAIN_START));
    for (let first = true; ; first = false) {
      const comment = this.line.indexOf(' #', this.column);
      const text = this.line.slice(this.column, comment === -1 ? undefined : comment).trimEnd();
      expect(!text.includes(': ') && !text.endsWith(':'));
      const interrupted = this.nextLine() || comment !== -1;
      if (this.column <= parent) return first ? plainValue(text) : SKIPPED;
      expect(!interrupted);
    }
  }

  private quoted(parent: number, content: RegExp, quote: string, escape: string): string {
    const { row, column } = this;
    let end = endOf(content, this.line, column + 1);
    while (end === this.line.length) {
      const line = this.lines[++this.row];
      expect(line !== undefined && (line === '' || indentOf(line) > parent));
      this.line = line;
      end = endOf(content, line, 0);
    }
    expect(this.line[end] === quote);
    const text = this.row === row ? this.line.slice(column + 1, end) : SKIPPED;
    this.endLine(end + 1);
    return text.includes(escape) ? SKIPPED : text;
  }

  private block(parent: number): string {
    expect(BLOCK_HEADER.test(this.line.slice(this.column)));
    let indent: number | undefined;
    let longestBlank = 0;
    for (; this.row + 1 < this.lines.length; this.row++) {
      const line = this.lines[this.row + 1] ?? '';
      const spaces = indentOf(line);
      if (spaces === line.length) longestBlank = Math.max(longestBlank, spaces);
      else if (indent === undefined) {
        expect(spaces > parent && spaces >= longestBlank && line[spaces] !== '\t');
        indent = spaces;
      } else if (spaces < indent) break;
    }
    expect(indent !== undefined);
    this.nextLine();
    return SKIPPED;
  }

  /** One that has only simple scalars, on one line. */
  private bracketedList(): unknown[] {
    const items: unknown[] = [];
    let closed = this.line[this.column + 1] === ']';
    LIST_ITEM.lastIndex = this.column + (closed ? 2 : 1);
    while (!closed) {
      const match = LIST_ITEM.exec(this.line);
      expect(match);
      items.push(match[1] ?? match[2] ?? plainValue(match[3] ?? ''));
      closed = match[4] === ']';
    }
    this.endLine(LIST_ITEM.lastIndex);
    return items;
  }
}

/** The mapping in one document with no `---` line, null if it is empty, or undefined if it takes the full parser. */
export function skimYaml(document: string): unknown {
  if (ODD_CHARACTER.test(document)) return undefined;
  try {
    return new Skimmer(document.split('\n')).document();
  } catch (error) {
    if (error instanceof Unsure) return undefined;
    throw error;
  }
}
