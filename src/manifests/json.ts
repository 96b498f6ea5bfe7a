import { parseJson } from '../api/json.js';
import {
  LineError,
  lineFinder,
  MAX_DEPTH,
  TOO_DEEP,
  type LineFinder,
  type ParsedDocument,
} from './document.js';
import { JSON_COMMENT } from './pasted.js';

interface Extent {
  end: number;
  itemOffsets: number[];
  /** Where the first `//` or `/*` stands outside a string. */
  comment?: number;
}

function closingQuote(text: string, opening: number): number {
  let at = opening + 1;
  while (at < text.length && text[at] !== '"') at += text[at] === '\\' ? 2 : 1;
  return at;
}

/** Where the object at `start` ends and where its `items` start, neither of which `JSON.parse` tells. */
function measure(text: string, start: number, lineAt: LineFinder): Extent {
  const itemOffsets: number[] = [];
  let depth = 0;
  let inItems = false;
  let comment: number | undefined;
  for (let at = start; at < text.length; at += 1) {
    const character = text[at];
    if (character === '"') {
      if (depth === 1) inItems = text.startsWith('"items"', at);
      at = closingQuote(text, at);
    } else if (character === '/') {
      if (/^[\s",{[\]}\d]\/[/*]/.test(text.slice(at - 1, at + 2))) comment ??= at;
    } else if (character === '{' || character === '[') {
      if (inItems && depth === 2) itemOffsets.push(at);
      if (++depth > MAX_DEPTH) throw new LineError(lineAt(at), TOO_DEEP);
    } else if ((character === '}' || character === ']') && --depth === 0) {
      return { end: at + 1, itemOffsets, comment };
    }
  }
  return { end: text.length, itemOffsets, comment };
}

/**
 * The JSON objects that the text starts with. Returns the offset of whatever follows them, which is read
 * as YAML, as kubectl does: `{kind: Pod}` starts like JSON too.
 */
export function* jsonDocuments(text: string): Generator<ParsedDocument, number> {
  const lineAt = lineFinder(text);
  const opening = /\s*\{/y;
  for (let done = 0; ; opening.lastIndex = done) {
    if (!opening.test(text)) return done;
    const start = opening.lastIndex - 1;
    const { end, itemOffsets, comment } = measure(text, start, lineAt);
    const value = parseJson(text.slice(start, end));
    // YAML would take a comment for part of the next key. `{path: /*}` is YAML, though, and not JSON with a comment.
    if (comment !== undefined && /^\{\s*["/]/.test(text.slice(start, end)))
      throw new LineError(lineAt(comment), JSON_COMMENT);
    if (value === undefined) return done;
    yield { value, line: lineAt(start), itemLines: itemOffsets.map(lineAt) };
    done = end;
  }
}
