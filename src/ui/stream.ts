import type { ServerResponse } from 'node:http';
import { messageOf, printable } from '../api/text.js';
import { HEARTBEAT_MS, type Overview, type Update } from './protocol.js';

/** What the server shows. */
export interface Source {
  /** It keeps its identity for as long as nothing in it changes. */
  overview(): Overview;
  /** Follows one bundle and its pods, until that is closed. Its detail is undefined while it is first being read. */
  open(name: string): { detail(): Update['detail']; close(): void };
}

/** Changes that come within this time are sent as one. */
const TICK_MS = 100;

/** Sends one line of JSON at each change, and an empty one each second, until the page goes. */
export function streamUpdates(source: Source, name: string | undefined, response: ServerResponse): void {
  const opened = name === undefined ? undefined : source.open(name);
  let sent: Update = {};
  let sentAt = -Infinity;

  const send = (): void => {
    // A page that has fallen behind skips to the latest state.
    if (response.writableNeedDrain) return;
    const latest = { overview: source.overview(), detail: opened?.detail() };
    const update: Update = {
      overview: latest.overview === sent.overview ? undefined : latest.overview,
      detail: latest.detail === sent.detail ? undefined : latest.detail,
    };
    const changed = update.overview !== undefined || update.detail !== undefined;
    if (!changed && performance.now() - sentAt < HEARTBEAT_MS) return;
    response.write(`${JSON.stringify(update)}\n`);
    [sent, sentAt] = [latest, performance.now()];
  };
  const tick = (): void => {
    try {
      send();
    } catch (error) {
      // This page then shows a lost connection, and the others carry on.
      console.error(printable(`error: cannot show ${name ?? 'the overview'}: ${messageOf(error)}`));
      response.destroy();
    }
  };

  const timer = setInterval(tick, TICK_MS);
  response.on('close', () => {
    clearInterval(timer);
    opened?.close();
  });
  response.writeHead(200, { 'Content-Type': 'application/x-ndjson' });
  tick();
}
