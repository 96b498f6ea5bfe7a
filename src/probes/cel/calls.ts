import type { ASTNode } from '@marcbachmann/cel-js';
import { TextError } from '../text-error.js';
import { compileStrict, compileTest, unfit, type Compiler, type NodeOf } from './compiler.js';
import { LOOPS, runLoop } from './loops.js';
import { functionNamed } from './operations.js';
import { Fault, Optional, Run, type Step } from './values.js';

/** Unlike the standard macro, this is false, not an error, when a field on the way is absent. */
function compileHas(compiler: Compiler, call: ASTNode, argument: ASTNode): Step {
  if (argument.op !== '.' && argument.op !== '[]') {
    throw new TextError('has() needs a field, such as has(self.status)', argument.start);
  }
  compiler.facts.hasCalls.push(call.start);
  const step = compiler.compile(argument);
  return (run) => {
    const found = step(run);
    if (found instanceof Fault) return found.kind === 'error' && found;
    const value = found instanceof Optional ? found.value : found;
    return value !== undefined && value !== null;
  };
}

function literalText(node: ASTNode): string | undefined {
  return node.op === 'value' && typeof node.args === 'string' ? node.args : undefined;
}

function compileMatches(compiler: Compiler, subject: ASTNode, regex: ASTNode): Step {
  const { patterns } = compiler.facts;
  patterns.declare(literalText(regex), regex.start);
  return compileStrict(compiler, [subject, regex], (run, [text, pattern]) => {
    if (typeof text !== 'string') return unfit(subject, text, 'a string');
    return typeof pattern === 'string'
      ? patterns.matches(run, text, pattern)
      : unfit(regex, pattern, 'a string');
  });
}

function compileOperands(compiler: Compiler, name: string, isMethod: boolean, operands: ASTNode[]): Step {
  const [first, second] = operands;
  if (name === 'matches' && first && second && operands.length === 2)
    return compileMatches(compiler, first, second);
  return compileStrict(compiler, operands, functionNamed(name, isMethod, operands.length));
}

export function compileFunction(compiler: Compiler, node: NodeOf<'call'>): Step {
  const [name, operands] = node.args;
  const [only] = operands.length === 1 ? operands : [];
  if (name === 'has' && only) return compileHas(compiler, node, only);
  const step = compileOperands(compiler, name, false, operands);
  if (!only || literalText(only) === undefined || (name !== 'duration' && name !== 'timestamp')) return step;
  const constant = step(new Run([]));
  if (constant instanceof Fault) throw new TextError(constant.message, only.start);
  return () => constant;
}

function compileBind(compiler: Compiler, variable: string, value: ASTNode, body: ASTNode): Step {
  const [compute, use] = [compiler.compile(value), compiler.compile(body, variable)];
  const slot = compiler.scope.length;
  return (run) => {
    run.variables[slot] = compute(run);
    return use(run);
  };
}

/** `cel.bind`, `optional.of` and `optional.none`. */
function compileNamespaced(compiler: Compiler, name: string, operands: ASTNode[]): Step | undefined {
  const [variable, value, body] = operands;
  if (name === 'cel.bind' && variable?.op === 'id' && value && body) {
    return compileBind(compiler, variable.args, value, body);
  }
  if (name !== 'optional.of' && name !== 'optional.none') return undefined;
  return compileStrict(compiler, operands, (_run, [held]) => new Optional(held));
}

/** `or` and `orValue`, whose argument is evaluated only if it is needed. */
function compileFallback(compiler: Compiler, receiver: ASTNode, fallback: ASTNode, unwrap: boolean): Step {
  const [first, second] = [compiler.compile(receiver), compiler.compile(fallback)];
  return (run) => {
    const optional = first(run);
    if (!(optional instanceof Optional)) return unfit(receiver, optional, 'optional; select it with .?');
    if (optional.value === undefined) return second(run);
    return unwrap ? optional.value : optional;
  };
}

function compileLoop(
  compiler: Compiler,
  { args: [name, receiver, operands] }: NodeOf<'rcall'>,
): Step | undefined {
  const build = LOOPS.get(`${name}/${operands.length}`);
  const [variable, second, third] = operands;
  if (!build || variable?.op !== 'id' || !second) return undefined;
  const range = compiler.compile(receiver);
  const loop = build(
    () => compileTest(compiler, second, variable.args),
    () => compiler.compile(third ?? second, variable.args),
  );
  const slot = compiler.scope.length;
  return (run) => {
    const items = range(run);
    return runLoop(run, loop, items, slot) ?? unfit(receiver, items, 'a list or a map');
  };
}

export function compileMethod(compiler: Compiler, node: NodeOf<'rcall'>): Step {
  const [name, receiver, operands] = node.args;
  const [only] = operands.length === 1 ? operands : [];
  if (only && (name === 'or' || name === 'orValue'))
    return compileFallback(compiler, receiver, only, name !== 'or');
  const namespace = receiver.op === 'id' && !compiler.scope.includes(receiver.args) ? receiver.args : '';
  return (
    compileNamespaced(compiler, `${namespace}.${name}`, operands) ??
    compileLoop(compiler, node) ??
    compileOperands(compiler, name, true, [receiver, ...operands])
  );
}
