import { Fault, isList, isMap, worseFault, type Run, type Step } from './values.js';

/** Runs over items, each of which `bind` puts in the loop's variable. */
type Loop = (run: Run, items: unknown[], bind: (item: unknown) => void) => unknown;

/** `all` and `exists`: one decisive item settles it, whatever faults the others have. */
function quantifier(decisive: boolean, test: Step): Loop {
  return (run, items, bind) => {
    let fault: Fault | undefined;
    for (const item of items) {
      bind(item);
      const result = test(run);
      if (result === decisive) return decisive;
      if (result instanceof Fault) fault = worseFault(fault, result);
    }
    return fault ?? !decisive;
  };
}

/** `filter` and `map`: any fault spoils the list. */
function collector(test?: Step, transform?: Step): Loop {
  return (run, items, bind) => {
    let fault: Fault | undefined;
    const list: unknown[] = [];
    for (const item of items) {
      bind(item);
      const kept = test ? test(run) : true;
      if (kept === false) continue;
      const result = kept instanceof Fault ? kept : transform ? transform(run) : item;
      if (result instanceof Fault) fault = worseFault(fault, result);
      else list.push(result);
    }
    return fault ?? list;
  };
}

function exactlyOne(test: Step): Loop {
  const collect = collector(test);
  return (run, items, bind) => {
    const list = collect(run, items, bind);
    return isList(list) ? list.length === 1 : list;
  };
}

/** By name and number of arguments. Each says how to build its loop from a test and a transform. */
export const LOOPS = new Map<string, (test: () => Step, transform: () => Step) => Loop>([
  ['all/2', (test) => quantifier(false, test())],
  ['exists/2', (test) => quantifier(true, test())],
  ['exists_one/2', (test) => exactlyOne(test())],
  ['filter/2', (test) => collector(test())],
  ['map/2', (_test, transform) => collector(undefined, transform())],
  ['map/3', (test, transform) => collector(test(), transform())],
]);

/** A loop over a list's items or a map's keys; `undefined` for any other range. */
export function runLoop(run: Run, loop: Loop, range: unknown, slot: number): unknown {
  const items = isMap(range) ? run.keysOf(range) : range;
  if (!isList(items)) return undefined;
  run.spend(4);
  return loop(run, items, (item) => {
    run.spend(1);
    run.variables[slot] = item;
  });
}
