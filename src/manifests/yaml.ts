import { Composer, isMap, isNode, isSeq, type ErrorCode } from 'yaml';
import { LineError, lineFinder, type LineFinder, type ParsedDocument } from './document.js';
import { tokensOf } from './yaml-tokens.js';
import { ValueBuilder, type AliasUse } from './yaml-value.js';

export interface YamlBounds {
  aliasUse: AliasUse;
  /** In one document. */
  maxTokens: number;
}

/** The library's own messages quote the file. */
const FAULTS: Partial<Record<ErrorCode, string>> = {
  BAD_DQ_ESCAPE: 'a double-quoted string has an unknown escape',
  BAD_INDENT: 'the indentation is wrong, or a bracket is not closed',
  BAD_SCALAR_START: 'a value starts with a reserved character and needs quotes',
  BLOCK_AS_IMPLICIT_KEY: 'the indentation is wrong, or a value with ": " in it needs quotes',
  BLOCK_IN_FLOW: 'an indented block stands inside brackets',
  MISSING_CHAR: 'a quote, bracket, comma, colon, dash or space is missing',
  MULTILINE_IMPLICIT_KEY: 'a key has no colon, or the indentation is wrong',
  TAB_AS_INDENT: 'a tab is used for indentation',
  TAG_RESOLVE_FAILED: 'a value starts with ! and needs quotes',
};

function itemsOf(contents: unknown): unknown[] {
  const items = isMap(contents) ? contents.get('items') : undefined;
  return isSeq(items) ? items.items : [];
}

/** The documents from `start` on, one at a time: only one syntax tree is in memory at once. */
export function* yamlDocuments(
  text: string,
  start: number,
  { aliasUse, maxTokens }: YamlBounds,
): Generator<ParsedDocument> {
  const lineInText = lineFinder(text);
  const lineAt: LineFinder = (offset) => lineInText(Math.min(start + offset, text.length - 1));
  const lineOf = (node: unknown): number => lineAt((isNode(node) && node.range?.[0]) || 0);
  const composer = new Composer({ schema: 'failsafe', resolveKnownTags: false, uniqueKeys: false });

  for (const { contents, errors } of composer.compose(tokensOf(text.slice(start), lineAt, maxTokens), true)) {
    // go-yaml needs no space between a closing quote or bracket and a comment.
    const error = errors.find(({ message }) => !message.startsWith('Comments must be separated'));
    if (error) {
      throw new LineError(lineAt(error.pos[0]), `invalid YAML: ${FAULTS[error.code] ?? 'unexpected text'}`);
    }
    const value = new ValueBuilder(lineAt, aliasUse).build(contents);
    if (value !== null) yield { value, line: lineOf(contents), itemLines: itemsOf(contents).map(lineOf) };
  }
}
