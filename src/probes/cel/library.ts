import { createRequire } from 'node:module';
import type * as Cel from '@marcbachmann/cel-js';
import { messageOf } from '../../api/text.js';
import { TextError } from '../text-error.js';

const TIMESTAMP = 'google.protobuf.Timestamp';

const ARITHMETIC: Record<string, (a: number, b: number) => number> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
};

/** Stands for `has` while types are checked, because cel-js's own refuses a path that holds an index. */
const HAS = '_h_';

/** Declared for the type checker. The interpreter never hands these to cel-js. */
const INTERPRETED = [`${HAS}(dyn): bool`, 'matches(string, string): bool', 'list.sum(): dyn'];

function createEnvironment(): Cel.Environment {
  const { Environment } = createRequire(import.meta.url)('@marcbachmann/cel-js') as typeof Cel;
  const created = new Environment({ enableOptionalTypes: true, homogeneousAggregateLiterals: false })
    .registerVariable('self', 'dyn')
    .registerVariable('now', TIMESTAMP)
    .registerVariable('objects', 'list')
    .registerFunction(`string(${TIMESTAMP}): string`, (time: Date) => time.toISOString().replace('.000', ''))
    .registerFunction('string(google.protobuf.Duration): string', String)
    .registerFunction(`int(${TIMESTAMP}): int`, (time: Date) => BigInt(Math.floor(time.getTime() / 1000)))
    .registerFunction('string.replace(string, string): string', (text: string, from: string, to: string) =>
      text.replaceAll(from, () => to),
    );
  for (const signature of INTERPRETED) created.registerFunction(signature, () => false);
  created.registerOperator('optional<A> == optional<A>', () => false);
  for (const name of OPERANDS) created.registerVariable(name, 'dyn');
  // JSON cannot tell 1.0 from 1, so a field that is a double in its schema may arrive as an int.
  for (const [operator, apply] of Object.entries(ARITHMETIC)) {
    for (const operands of [`int ${operator} double`, `double ${operator} int`]) {
      created.registerOperator(`${operands}: double`, (a, b) => apply(Number(a), Number(b)));
    }
  }
  return created;
}

/** The variables through which operands reach cel-js. */
export const OPERANDS = ['_a', '_b', '_c'] as const;

let shared: Cel.Environment | undefined;

/** Loaded on first use, so that a command that meets no expression does not pay for it. */
function environment(): Cel.Environment {
  return (shared ??= createEnvironment());
}

/** cel-js's message, without its drawing of the source. */
export function summaryOf(error: unknown): string {
  return error instanceof Error && 'summary' in error ? String(error.summary) : messageOf(error);
}

function located(error: unknown): TextError {
  return new TextError(summaryOf(error), (error as Partial<Cel.ParseError>).range?.start ?? 0);
}

export function parse(source: string): Cel.ASTNode {
  try {
    return environment().parse(source).ast;
  } catch (error) {
    throw located(error);
  }
}

/** The expression's type, which is `dyn` if it depends on the object. `hasCalls` are the offsets of its `has(`. */
export function checkType(source: string, hasCalls: readonly number[]): string {
  const checkable = source.replace(/has/g, (word, offset: number) =>
    hasCalls.includes(offset) ? HAS : word,
  );
  const { type, error } = environment().check(checkable);
  if (type === undefined) throw located(error);
  return type;
}

/** One of cel-js's operators, functions or constants, written in terms of `OPERANDS`. It throws CEL's errors. */
export function standard(source: string): (operands: readonly unknown[]) => unknown {
  const program = environment().parse(source);
  return ([_a, _b, _c]) => program({ _a, _b, _c }) as unknown;
}
