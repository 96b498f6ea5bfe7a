/**
 * Turns cel-js's syntax tree into closures. cel-js parses, checks types, and supplies the operators and functions on
 * scalars; its own evaluator is not used because it has no cost limit, needs a converted copy of each object, and
 * backtracks in `matches()`.
 */
import type { ASTNode } from '@marcbachmann/cel-js';
import { TextError } from '../text-error.js';
import { compileFunction, compileMethod } from './calls.js';
import {
  absence,
  compileStrict,
  compileTest,
  textOf,
  type Compiler,
  type Facts,
  type NodeOf,
} from './compiler.js';
import { constantNamed, operatorNamed } from './operations.js';
import { Patterns } from './regex.js';
import { Fault, Optional, worseFault, type Step } from './values.js';

const GLOBALS: readonly string[] = ['self', 'now', 'objects'];

const TYPE_NAMES = 'bool bytes double google int list map null_type string type uint'.split(' ');
const FAULT_STEPS = 4;
const DEPTH = 200;
/** The type checker spells out each type, and these are what let a type's name grow: `{a: a}` doubles it. */
const COMPUTED_KEYS = 4;
const NESTED_LITERALS = 32;

type Access = NodeOf<'.' | '.?' | '[]' | '[?]'>;

function isAccess(node: ASTNode): node is Access {
  return node.op === '.' || node.op === '.?' || node.op === '[]' || node.op === '[?]';
}

function compileVariable({ facts, scope }: Compiler, { args: name, start }: NodeOf<'id'>): Step {
  const slot = scope.lastIndexOf(name);
  if (slot >= 0) {
    if (slot < GLOBALS.length) facts.globals.add(name);
    return (run) => run.variables[slot];
  }
  if (!TYPE_NAMES.includes(name)) {
    throw new TextError(`unknown variable ${name}; an expression sees ${GLOBALS.join(', ')}`, start);
  }
  const constant = constantNamed(name);
  return (run) => constant(run, []);
}

/** The keys that lead from `self` to this node, if they are all written out. */
function keysFromSelf(scope: readonly string[], node: ASTNode): string[] | undefined {
  if (node.op === 'id') return scope.lastIndexOf(node.args) === 0 ? [] : undefined;
  if (!isAccess(node)) return undefined;
  const [holder, key] = node.args;
  const written = typeof key === 'string' ? key : key.op === 'value' && key.args;
  if (typeof written !== 'string' && typeof written !== 'bigint') return undefined;
  return keysFromSelf(scope, holder)?.concat(String(written));
}

function compileAccess(compiler: Compiler, node: Access): Step {
  const [holderNode, keyNode] = node.args;
  const readHolder = compiler.compile(holderNode);
  const readKey = typeof keyNode === 'string' ? (): string => keyNode : compiler.compile(keyNode);
  const keys = keysFromSelf(compiler.scope, node);
  if (keys) compiler.facts.fields.set(textOf(node), keys).delete(textOf(holderNode));
  const absent = absence(node);
  const optional = node.op.includes('?');
  const chained = isAccess(holderNode);
  return (run) => {
    const holder = readHolder(run);
    // The whole path is named, wherever it broke off.
    if (holder instanceof Fault && !(chained && holder.kind === 'absent')) return holder;
    const key = readKey(run);
    if (key instanceof Fault) return key;
    const found = run.member(holder instanceof Optional ? holder.value : holder, key);
    if (optional || holder instanceof Optional) return new Optional(found ?? undefined);
    return found === undefined ? absent : found;
  };
}

/** Either side may settle the result, whatever fault the other has. */
function compileLogical(compiler: Compiler, { op, args }: NodeOf<'&&' | '||'>): Step {
  const [left, right] = [compileTest(compiler, args[0]), compileTest(compiler, args[1])];
  const decisive = op === '||';
  return (run) => {
    const a = left(run);
    if (a === decisive) return decisive;
    const b = right(run);
    if (b === decisive || !(a instanceof Fault)) return b;
    return b instanceof Fault ? worseFault(a, b) : a;
  };
}

function compileChoice(compiler: Compiler, { args }: NodeOf<'?:'>): Step {
  const [test, yes, no] = [
    compileTest(compiler, args[0]),
    compiler.compile(args[1]),
    compiler.compile(args[2]),
  ];
  return (run) => {
    const choice = test(run);
    if (choice instanceof Fault) return choice;
    return choice ? yes(run) : no(run);
  };
}

function compileMap(compiler: Compiler, { args }: NodeOf<'map'>): Step {
  return compileStrict(compiler, args.flat(), (run, operands) => {
    run.spend(8 + 2 * operands.length);
    const entries = args.map((_entry, index) => [operands[2 * index], operands[2 * index + 1]] as const);
    for (const [key] of entries) if (typeof key === 'string') run.spendOnText(key.length);
    return new Map(entries);
  });
}

function compileNode(compiler: Compiler, node: ASTNode): Step {
  if (isAccess(node)) return compileAccess(compiler, node);
  switch (node.op) {
    case 'value':
      return () => node.args;
    case 'id':
      return compileVariable(compiler, node);
    case 'call':
      return compileFunction(compiler, node);
    case 'rcall':
      return compileMethod(compiler, node);
    case 'list':
      return compileStrict(compiler, node.args, (_run, items) => items);
    case 'map':
      return compileMap(compiler, node);
    case '?:':
      return compileChoice(compiler, node);
    case '&&':
    case '||':
      return compileLogical(compiler, node);
    default:
      return compileStrict(compiler, [node.args].flat(), operatorNamed(node.op));
  }
}

function computed(nodes: readonly ASTNode[]): number {
  return nodes.filter(({ op }) => op !== 'value').length;
}

/** Refuses, node by node, what would exhaust the stack or the type checker. */
function sizeGuard(): (node: ASTNode, depth: number) => void {
  let [keys, literals] = [0, 0];
  return (node, depth) => {
    if (node.op === 'map') keys += computed(node.args.map(([key]) => key));
    if ((node.op === 'map' || node.op === 'list') && computed(node.args.flat()) > 0) literals++;
    const excess =
      (depth > DEPTH && `${DEPTH} levels of nesting`) ||
      (keys > COMPUTED_KEYS && `${COMPUTED_KEYS} computed map keys`) ||
      (literals > NESTED_LITERALS && `${NESTED_LITERALS} lists and maps with computed members`);
    if (excess) throw new TextError(`over the limit of ${excess}`, node.start);
  };
}

export function compileTree(root: ASTNode): { step: Step; facts: Facts } {
  const facts: Facts = { globals: new Set(), fields: new Map(), hasCalls: [], patterns: new Patterns() };
  const guard = sizeGuard();
  const compileAt = (node: ASTNode, scope: readonly string[], depth: number): Step => {
    guard(node, depth);
    const compile = (child: ASTNode, variable?: string): Step =>
      compileAt(child, variable === undefined ? scope : [...scope, variable], depth + 1);
    const step = compileNode({ facts, scope, compile }, node);
    return (run) => {
      const value = step(run);
      run.spend(value instanceof Fault ? FAULT_STEPS : 1);
      return value;
    };
  };
  return { step: compileAt(root, GLOBALS, 1), facts };
}
