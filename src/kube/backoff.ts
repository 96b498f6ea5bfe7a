import { setTimeout } from 'node:timers/promises';

/** The wait after this many failures in a row: doubling up to a cap, less up to a quarter as jitter. */
export function backoff(failures: number, firstMs: number, capMs: number): number {
  return Math.min(capMs, firstMs * 2 ** (failures - 1)) * (1 - Math.random() / 4);
}

/** Waits, and simply returns early when the signal aborts. */
export async function pause(milliseconds: number, signal?: AbortSignal): Promise<void> {
  await setTimeout(milliseconds, undefined, { signal }).catch(() => undefined);
}
