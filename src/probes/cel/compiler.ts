import type { ASTNode } from '@marcbachmann/cel-js';
import type { Patterns } from './regex.js';
import type { Operation } from './operations.js';
import { Fault, worseFault, type Step } from './values.js';

export type NodeOf<Op extends ASTNode['op']> = Extract<ASTNode, { op: Op }>;

/** What compiling an expression finds out about it. */
export interface Facts {
  /** Which of `self`, `now` and `objects` it reads. */
  globals: Set<string>;
  /** The fields of `self` that it reads, by their text. */
  fields: Map<string, string[]>;
  hasCalls: number[];
  patterns: Patterns;
}

/** The place in an expression at which a node is compiled. */
export interface Compiler {
  readonly facts: Facts;
  /** The variables in sight, outermost first. */
  readonly scope: readonly string[];
  /** Compiles a child, which may see one more variable. */
  compile(node: ASTNode, variable?: string): Step;
}

const NAME_LENGTH = 120;

/** A node as its author wrote it, for messages. */
export function textOf({ input, start, end }: ASTNode): string {
  return end - start > NAME_LENGTH
    ? `${input.slice(start, start + NAME_LENGTH)}...`
    : input.slice(start, end);
}

export function absence(node: ASTNode): Fault {
  return new Fault('absent', `${textOf(node)} is absent`);
}

/** A value that will not do is an error, unless it is null: to Kubernetes, a null field is an absent one. */
export function unfit(node: ASTNode, value: unknown, wanted: string): Fault {
  if (value instanceof Fault) return value;
  return value === null ? absence(node) : new Fault('error', `${textOf(node)} is not ${wanted}`);
}

/** A step that gives a boolean or a fault. */
export function compileTest(compiler: Compiler, node: ASTNode, variable?: string): Step {
  const step = compiler.compile(node, variable);
  return (run) => {
    const value = step(run);
    return typeof value === 'boolean' ? value : unfit(node, value, 'true or false');
  };
}

/** A step that needs all of its operands. */
export function compileStrict(compiler: Compiler, nodes: readonly ASTNode[], operation: Operation): Step {
  const steps = nodes.map((node) => compiler.compile(node));
  return (run) => {
    let fault: Fault | undefined;
    const operands = steps.map((step) => step(run));
    for (const operand of operands) if (operand instanceof Fault) fault = worseFault(fault, operand);
    if (fault) return fault;
    const result = operation(run, operands);
    if (!(result instanceof Fault)) return result;
    const nullField = nodes.find((node, index) => operands[index] === null && node.op !== 'value');
    return nullField ? absence(nullField) : result;
  };
}
