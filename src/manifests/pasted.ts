// Text that was copied from a web page or a chat brings along things that YAML reads as part of a key or value.
// The error that follows is far from the cause, or there is none and a field is silently lost.

export const JSON_COMMENT = 'found a // or /* comment, which JSON and YAML do not allow; remove it';

const FENCE = 'found a Markdown code fence; remove the fences and the text around them';
const ODD_SPACE = 'found a no-break or other special space where YAML needs a plain one; replace it';

const SPACES = String.raw`[\u00a0\u2000-\u200b\u202f\u205f\u2060\u3000]`;
const STARTS_WITH_SPACE = new RegExp(`^${SPACES}`);
/** As indentation, after a dash or a separator, or after the colon of a field. */
const SPACE_AS_SYNTAX = new RegExp(String.raw`^(-|---|[a-z][\w./-]*:)?${SPACES}`);

export interface Position {
  /** Nothing but indentation and dashes comes before it on its line. */
  startsLine: boolean;
  indented: boolean;
  inBrackets: boolean;
}

/** What is wrong with an unquoted scalar, and where in it. Quoted and block scalars may hold anything. */
export function pastingFault(
  scalar: string,
  position: Position,
): [message: string, offset: number] | undefined {
  const { startsLine, indented, inBrackets } = position;
  const fence = scalar.search(startsLine && !indented ? /^(```|~~~)/m : /^```|(?<=\n)(```|~~~)/);
  if (fence !== -1) return [FENCE, fence];
  if (startsLine && !indented && /^\/[/*]/.test(scalar)) return [JSON_COMMENT, 0];
  if (startsLine ? SPACE_AS_SYNTAX.test(scalar) : inBrackets && STARTS_WITH_SPACE.test(scalar))
    return [ODD_SPACE, 0];
  return undefined;
}
