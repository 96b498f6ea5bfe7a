import { createRequire } from 'node:module';
import type * as Re2 from 're2js';
import { messageOf } from '../../api/text.js';
import { TextError } from '../text-error.js';
import { OverBudget, withinTimeLimit } from './budget.js';
import { Fault, type Run } from './values.js';

/** For all the patterns of an expression. `a{1000}` takes a thousand. */
const INSTRUCTIONS = 5000;
const PATTERN_LENGTH = 4096;
/** Matching that cannot cost more than this, in instructions times characters, needs no time-out. */
const UNTIMED_WORK = 50_000;

/** Asks for the run to be repeated under a time-out. */
export class NeedsTimeLimit extends Error {}

let engine: typeof Re2.RE2JS | undefined;

function loadEngine(): typeof Re2.RE2JS {
  return (engine ??= (createRequire(import.meta.url)('re2js') as typeof Re2).RE2JS);
}

function compilePattern(pattern: string): Re2.RE2JS | Fault {
  try {
    return loadEngine().compile(pattern);
  } catch (error) {
    return new Fault('error', messageOf(error));
  }
}

/** The regular expressions of one CEL expression, in RE2's syntax and linear time, as in Kubernetes. */
export class Patterns {
  readonly #offsets = new Map<string, number>();
  #literals = new Map<string, Re2.RE2JS>();

  /** Notes a use of `matches`, with its pattern if that is a literal. */
  declare(pattern: string | undefined, offset: number): void {
    // A time-out must never cut the loading of a module short.
    loadEngine();
    if (pattern !== undefined) this.#offsets.set(pattern, offset);
  }

  /** Throws if a literal pattern is invalid or too large. */
  compile(): void {
    if (this.#offsets.size === 0) return;
    this.#literals = withinTimeLimit(() => {
      let instructions = 0;
      const entries = [...this.#offsets].map(([pattern, offset]) => {
        const regex = compilePattern(pattern);
        if (regex instanceof Fault) throw new TextError(regex.message, offset);
        instructions += regex.programSize();
        if (instructions <= INSTRUCTIONS) return [pattern, regex] as const;
        throw new TextError(`regular expressions are over the limit of ${INSTRUCTIONS} instructions`, offset);
      });
      return new Map(entries);
    });
  }

  matches(run: Run, text: string, pattern: string): boolean | Fault {
    if (pattern.length > PATTERN_LENGTH) throw new OverBudget();
    run.spendOnText(pattern.length);
    const literal = this.#literals.get(pattern);
    run.regexWork += literal ? literal.programSize() * (text.length + 1) : Infinity;
    if (run.regexWork > UNTIMED_WORK && !run.timed) throw new NeedsTimeLimit();
    const regex = literal ?? compilePattern(pattern);
    // Unlike test(), find() leaves no automaton behind to grow with each text that it has seen.
    return regex instanceof Fault ? regex : regex.matcher(text).find();
  }
}
