import { passes, type Verdict } from '../api/verdict.js';

export const EXIT_BAD_INPUT = 2;

export function exitCodeFor(verdict: Verdict): number {
  if (passes(verdict)) return 0;
  return verdict === 'Broken' ? 1 : 3;
}
