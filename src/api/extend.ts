/**
 * `{ ...base, ...more }`, for the code that runs for every object of every evaluation. In Node 20, each object that
 * begins with a spread and then gains a field has a hidden class of its own, which slows down all code that reads it.
 */
export function extend<A extends object, const B extends object>(base: A, more: B): Omit<A, keyof B> & B {
  return Object.assign({}, base, more);
}
