import { createServer, type RequestListener } from 'node:http';
import { onTestFinished, vi } from 'vitest';
import type { Controller } from '../../src/controllers/controller.js';
import { healthEndpoints } from '../../src/manager/health-endpoints.js';
import { listen } from '../../src/manager/http.js';
import { createLogger } from '../../src/manager/log.js';
import { Manager } from '../../src/manager/manager.js';

export const silent = createLogger('silent');

export const never = () => new Promise<never>(() => undefined);

/** Fakes the monotonic clock, the wall clock and global timers for one test. Sockets stay real. */
export function useFakeClock() {
  vi.useFakeTimers({ toFake: ['performance', 'Date', 'setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
}

/** The status code and the body as one string. */
export async function answerOf(url: string) {
  const response = await fetch(url);
  return `${response.status} ${await response.text()}`;
}

/** Serves on loopback for one test, and returns the origin. */
export async function serve(listener: RequestListener) {
  const server = createServer(listener);
  onTestFinished(() => server.close().closeAllConnections());
  return `http://${await listen(server, { host: '127.0.0.1', port: 0 }, '--test')}`;
}

/** A running manager with its health endpoints. */
export async function startManager(controllers: Record<string, Controller>, drainMs?: number) {
  const manager = new Manager(silent, drainMs);
  for (const [name, controller] of Object.entries(controllers)) manager.add(name, controller);
  const origin = await serve(healthEndpoints(manager, silent));
  const abort = new AbortController();
  const stopped = manager.run(abort.signal);
  const stop = () => (abort.abort(), stopped);
  onTestFinished(() => abort.abort());
  return { origin, stop, get: (path: string) => answerOf(origin + path) };
}
