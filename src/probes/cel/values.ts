import { field } from '../../api/json.js';
import { Budget } from './budget.js';

/**
 * CEL's errors are values, which `&&`, `||`, `all` and `exists` may absorb. An absent field is a fault of its own
 * kind, since it makes a probe fail, not err.
 */
export class Fault {
  constructor(
    readonly kind: 'absent' | 'error',
    readonly message: string,
  ) {}
}

/** Errors outrank absences, and the order in which two faults were met never matters. */
export function worseFault(a: Fault | undefined, b: Fault): Fault {
  if (!a || a === b) return b;
  if (a.kind !== b.kind) return a.kind === 'error' ? a : b;
  return a.message <= b.message ? a : b;
}

/** Holds `undefined` when it is empty. */
export class Optional {
  constructor(readonly value: unknown) {}
}

/** A `Map` was built by the expression; a record is part of an object, and is converted as it is read. */
export type CelMap = Map<unknown, unknown> | Record<string, unknown>;

export function isList(value: unknown): value is unknown[] {
  return Array.isArray(value);
}

export function isMap(value: unknown): value is CelMap {
  if (typeof value !== 'object' || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null || value instanceof Map;
}

/** One evaluation of an expression. */
export class Run extends Budget {
  /** What the expression's matches may cost at worst, in instructions times characters. */
  regexWork = 0;
  readonly #lists = new Map<unknown[], unknown[]>();

  constructor(
    /** By their position in the scope. */
    readonly variables: unknown[],
    readonly timed = false,
  ) {
    super();
  }

  /** Whole numbers become ints. Mappings are not copied, so an expression pays only for what it reads. */
  fromJson(value: unknown): unknown {
    if (typeof value === 'number')
      return Number.isInteger(value) && Math.abs(value) < 2 ** 63 ? BigInt(value) : value;
    if (!isList(value)) return value;
    const known = this.#lists.get(value);
    if (known) return known;
    this.spend(8 + value.length);
    const list = value.map((item) => this.fromJson(item));
    this.#lists.set(value, list);
    return list;
  }

  keysOf(map: CelMap): unknown[] {
    const keys = map instanceof Map ? [...map.keys()] : Object.keys(map);
    this.spend(8 * keys.length);
    return keys;
  }

  /** The item of a list or the value in a map; `undefined` if there is none, or nothing to look in. */
  member(holder: unknown, key: unknown): unknown {
    if (isList(holder)) return typeof key === 'bigint' ? holder[Number(key)] : undefined;
    if (!isMap(holder)) return undefined;
    if (typeof key === 'string') this.spendOnText(key.length);
    if (holder instanceof Map) return holder.get(key);
    return typeof key === 'string' ? this.fromJson(field(holder, key)) : undefined;
  }
}

/** A compiled part of an expression. It gives a value or a `Fault`, and throws only to end the run. */
export type Step = (run: Run) => unknown;
