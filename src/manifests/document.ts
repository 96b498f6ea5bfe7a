/** One top-level value of a YAML or JSON file. */
export interface ParsedDocument {
  value: unknown;
  line: number;
  /** Where each of its `items` starts, if it has any. */
  itemLines: number[];
}

/** The deepest CRDs in use reach about fifty levels. */
export const MAX_DEPTH = 200;
export const TOO_DEEP = `nested deeper than the limit of ${MAX_DEPTH} levels`;

/** The message never quotes the file, which may hold a Secret. */
export class LineError extends Error {
  constructor(
    readonly line: number,
    message: string,
  ) {
    super(message);
  }
}

export type LineFinder = (offset: number) => number;

/** Turns offsets into line numbers, in one pass over the text as long as they ascend. */
export function lineFinder(text: string): LineFinder {
  let line = 1;
  let start = 0;
  let end = text.indexOf('\n');
  return (offset) => {
    if (offset < start) [line, start, end] = [1, 0, text.indexOf('\n')];
    while (end !== -1 && end < offset) {
      line += 1;
      start = end + 1;
      end = text.indexOf('\n', start);
    }
    return line;
  };
}
