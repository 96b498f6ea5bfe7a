import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { AddressInfo, Server } from 'node:net';
import { messageOf } from '../api/text.js';

export interface BindAddress {
  /** Every interface if absent. */
  host?: string;
  /** 0 picks a free one. */
  port: number;
}

/** Returns the address that was bound. `flag` names what to change if that fails. */
export async function listen(server: Server, { host, port }: BindAddress, flag: string): Promise<string> {
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    throw new Error(`${messageOf(error)}; choose another address with ${flag}, or 0 for none`);
  }
  const bound = server.address() as AddressInfo;
  return `${bound.family === 'IPv6' ? `[${bound.address}]` : bound.address}:${bound.port}`;
}

/** Unlike `new URL`, this accepts whatever a client may send. */
export function targetOf({ url = '' }: IncomingMessage): { path: string; query: URLSearchParams } {
  const [path = '', ...rest] = url.split('?');
  return { path, query: new URLSearchParams(rest.join('?')) };
}

export function sendText(response: ServerResponse, code: number, text: string): void {
  response.writeHead(code, {
    'Content-Type': 'text/plain; charset=utf-8',
    'X-Content-Type-Options': 'nosniff',
    'Content-Length': Buffer.byteLength(text),
  });
  response.end(text);
}

export function sendNotFound(response: ServerResponse): void {
  sendText(response, 404, '404 page not found\n');
}
