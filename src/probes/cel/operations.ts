import { OPERANDS, standard, summaryOf } from './library.js';
import { Fault, isList, isMap, Optional, type Run } from './values.js';

/** An operator or function, applied to operands that are not faults. A method's receiver comes first. */
export type Operation = (run: Run, operands: unknown[]) => unknown;

/** In steps. */
const COSTS = { call: 12, formatTime: 100, formatDuration: 1000, error: 1000, timeZone: 10_000 };
const LONGEST_DURATION = 64;
const LONGEST_ERROR = 200;
const SEARCHES = ['contains', 'indexOf', 'lastIndexOf', 'split', 'replace'];

function lengthOf(value: unknown): number {
  return typeof value === 'string' || value instanceof Uint8Array ? value.length : 0;
}

/** cel-js sees no real collection: it would walk it at no charge, and keep a type for each shape that it met. */
function standIn(value: unknown): unknown {
  if (isList(value)) return [];
  return isMap(value) ? {} : value;
}

function fromLibrary(source: string): Operation {
  let apply: ReturnType<typeof standard> | undefined;
  return (run, operands) => {
    run.spend(COSTS.call);
    for (const operand of operands) run.spendOnText(lengthOf(operand));
    try {
      return (apply ??= standard(source))(operands.map(standIn));
    } catch (error) {
      run.spend(COSTS.error);
      return new Fault(
        'error',
        summaryOf(error)
          .slice(0, LONGEST_ERROR)
          .replace(/dyn<(.*?)>(?= |$)/g, '$1'),
      );
    }
  };
}

const equalScalars = fromLibrary('_a == _b');

function equal(run: Run, a: unknown, b: unknown): boolean {
  run.spend(1);
  if (typeof a === 'string') run.spendOnText(Math.min(a.length, lengthOf(b)));
  if (a === b) return true;
  if (isList(a)) return isList(b) && a.length === b.length && a.every((item, i) => equal(run, item, b[i]));
  if (isMap(a)) {
    if (!isMap(b)) return false;
    const keys = run.keysOf(a);
    if (keys.length !== run.keysOf(b).length) return false;
    return keys.every((key) => equal(run, run.member(a, key), run.member(b, key)));
  }
  if (a instanceof Optional) return b instanceof Optional && equal(run, a.value, b.value);
  if (a === undefined || b === undefined || (typeof a === typeof b && typeof a !== 'object')) return false;
  return equalScalars(run, [a, b]) === true;
}

const addScalars = fromLibrary('_a + _b');
const inOther = fromLibrary('_a in _b');

const OPERATORS: Record<string, Operation> = {
  '==': (run, [a, b]) => equal(run, a, b),
  '!=': (run, [a, b]) => !equal(run, a, b),
  '!_': fromLibrary('!_a'),
  '-_': fromLibrary('-_a'),
  '+': (run, [a, b]) => {
    if (!isList(a) || !isList(b)) return addScalars(run, [a, b]);
    run.spend(a.length + b.length);
    return a.concat(b);
  },
  in: (run, [item, holder]) => {
    if (isList(holder)) return holder.some((each) => equal(run, item, each));
    return isMap(holder) ? run.member(holder, item) !== undefined : inOther(run, [item, holder]);
  },
};

export function operatorNamed(operator: string): Operation {
  return OPERATORS[operator] ?? fromLibrary(`_a ${operator} _b`);
}

/** Answers for the operands that it knows, and leaves the rest to cel-js. */
type Override = (run: Run, operands: unknown[], otherwise: Operation) => unknown;

const size: Override = (run, [value], otherwise) => {
  if (isList(value)) return BigInt(value.length);
  return isMap(value) ? BigInt(run.keysOf(value).length) : otherwise(run, [value]);
};

const join: Override = (run, operands, otherwise) => {
  const [list, separator = ''] = operands;
  if (!isList(list) || typeof separator !== 'string') return otherwise(run, operands);
  for (const item of list) run.spendOnText(1 + lengthOf(item) + separator.length);
  const strings = list.every((item) => typeof item === 'string');
  return strings ? list.join(separator) : new Fault('error', 'join() needs a list of strings');
};

const sum: Override = (run, [list]) => {
  if (isList(list) && list.every((item) => typeof item === 'bigint' || typeof item === 'number')) {
    run.spend(list.length);
    return list.reduce<unknown>(
      (total, item) => (total instanceof Fault ? total : addScalars(run, [total, item])),
      0n,
    );
  }
  run.spend(isList(list) ? list.length : 0);
  return new Fault('error', 'sum() needs a list of numbers');
};

/** cel-js's parser takes cubic time on a long run of digits. */
const duration: Override = (run, [text], otherwise) => {
  if (lengthOf(text) > LONGEST_DURATION) return new Fault('error', 'the text is too long for a duration');
  run.spend(COSTS.call + lengthOf(text) ** 2);
  return otherwise(run, [text]);
};

/** cel-js refuses nanoseconds together with an offset, which Go writes. */
const timestamp: Override = (run, [text], otherwise) => {
  run.spend(COSTS.call + lengthOf(text));
  return otherwise(run, [typeof text === 'string' ? text.replace(/(\.\d{3})\d+/, '$1') : text]);
};

const hasValue: Override = (run, [optional], otherwise) =>
  optional instanceof Optional ? optional.value !== undefined : otherwise(run, [optional]);

const value: Override = (run, [optional], otherwise) => {
  if (!(optional instanceof Optional)) return otherwise(run, [optional]);
  return optional.value === undefined ? new Fault('absent', 'an optional value is absent') : optional.value;
};

const OVERRIDES = new Map<string, Override>([
  ['dyn', (_run, [operand]) => operand],
  ...Object.entries({ size, join, sum, duration, timestamp, hasValue, value }),
]);

/** What a function may cost, at worst, beyond reading its operands once. */
function surcharge(name: string, operands: unknown[]): number {
  const [text = 0, sought = 0, replacement = 0] = operands.map(lengthOf);
  if (name.startsWith('get')) return operands.length > 1 ? COSTS.timeZone : 0;
  if (name === 'json') return text;
  if (name === 'string' && operands[0] instanceof Date) return COSTS.formatTime;
  if (name === 'string' && typeof operands[0] === 'object') return COSTS.formatDuration;
  if (!SEARCHES.includes(name)) return 0;
  const pieces = name === 'split' || name === 'replace' ? (text + 1) / Math.max(1, sought) : 0;
  return Math.ceil((text * sought) / 64 + pieces * (0.5 + replacement / 8));
}

/** The type checker has already refused a name or a number of operands that no function has. */
export function functionNamed(name: string, isMethod: boolean, count: number): Operation {
  const [first, ...rest] = OPERANDS.slice(0, count);
  const call = fromLibrary(
    isMethod ? `${first}.${name}(${rest.join()})` : `${name}(${[first, ...rest].join()})`,
  );
  const override = OVERRIDES.get(name);
  if (override) return (run, operands) => override(run, operands, call);
  return (run, operands) => {
    run.spend(surcharge(name, operands));
    const result = call(run, operands);
    return name === 'json' ? run.fromJson(result) : result;
  };
}

/** A type's name, such as `int`. */
export function constantNamed(name: string): Operation {
  return fromLibrary(name);
}
