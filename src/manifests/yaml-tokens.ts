import { CST, Lexer, Parser } from 'yaml';
import { LineError, MAX_DEPTH, TOO_DEEP, type LineFinder } from './document.js';
import { pastingFault, type Position } from './pasted.js';

type LexerStep = () => Generator<string, unknown>;

interface LexerInternals {
  indentNext: number;
  parseFlowCollection: LexerStep;
  parseQuotedScalar: LexerStep;
}

/**
 * go-yaml ignores indentation inside quotes and brackets, and Helm charts rely on that. The library has no
 * such option, so this reaches into its lexer; the tests of indentation fail if an upgrade moves these parts.
 */
function lenientLexer(): Lexer {
  const lexer = new Lexer();
  const internals = lexer as unknown as LexerInternals;
  for (const name of ['parseFlowCollection', 'parseQuotedScalar'] as const) {
    const step = internals[name].bind(lexer);
    internals[name] = function* (): Generator<string, unknown> {
      const required = internals.indentNext;
      internals.indentNext = 0;
      const next = yield* step();
      internals.indentNext = required;
      return next;
    };
  }
  return lexer;
}

/** go-yaml also allows `\'` between double quotes. */
function standardQuoted(lexeme: string): string {
  return lexeme.startsWith('"') ? lexeme.replace(/(\\\\)|\\(')/g, '$1$2') : lexeme;
}

/** Keeps `position` describing the next lexeme. The lexer's markers, such as `CST.SCALAR`, take no space. */
function advance(position: Position, lexeme: string, isScalar: boolean): void {
  if (!isScalar && [CST.SCALAR, CST.DOCUMENT, CST.FLOW_END].includes(lexeme)) return;
  const endsLine = lexeme.endsWith('\n');
  const isIndentation = !isScalar && (lexeme === '-' || lexeme.startsWith(' '));
  position.startsLine = endsLine || (position.startsLine && isIndentation);
  position.indented = !endsLine;
}

/** Feeds the parser by hand, so that deep nesting is refused before it is built. */
export function* tokensOf(text: string, lineAt: LineFinder, maxPerDocument: number): Generator<CST.Token> {
  const parser = new Parser();
  let previous = '';
  let count = 0;
  const position = { startsLine: true, indented: false, inBrackets: false };
  for (const lexeme of lenientLexer().lex(text)) {
    const isScalar = previous === CST.SCALAR;
    const parent = parser.stack.at(-1)?.type;
    if (isScalar && parent !== 'block-scalar') {
      position.inBrackets = parent === 'flow-collection';
      const fault = pastingFault(lexeme, position);
      if (fault) throw new LineError(lineAt(parser.offset + fault[1]), fault[0]);
    }
    advance(position, lexeme, isScalar);
    const isQuoted = !isScalar && /^["']/.test(lexeme);
    if (isQuoted && lexeme.at(-1) !== lexeme[0]) {
      throw new LineError(lineAt(parser.offset), 'invalid YAML: a quote is not closed');
    }
    const standard = isQuoted ? standardQuoted(lexeme) : lexeme;
    for (const token of parser.next(standard)) {
      if (token.type === 'document') count = 0;
      yield token;
    }
    if (++count > maxPerDocument) {
      const limit = `${maxPerDocument.toLocaleString('en')} YAML tokens`;
      throw new LineError(lineAt(parser.offset), `a document is longer than the limit of ${limit}`);
    }
    parser.offset += lexeme.length - standard.length;
    if (parser.stack.length > MAX_DEPTH + 2) throw new LineError(lineAt(parser.offset), TOO_DEEP);
    previous = lexeme;
  }
  yield* parser.end();
}
