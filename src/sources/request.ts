import { request as plainRequest, STATUS_CODES, type IncomingMessage } from 'node:http';
import { request as secureRequest } from 'node:https';
import type { SecureContext } from 'node:tls';
import { stringAt } from '../api/json.js';
import { CONTROLLER_NAME } from '../api/names.js';
import { messageOf } from '../api/text.js';
import type { Budget } from './budget.js';

export interface Connection {
  signal: AbortSignal;
  /** Default: Node's own authorities. */
  trust?: SecureContext;
  insecure?: boolean;
  /** How long connecting, or any silence after it, may last. Default: 15. */
  idleSeconds?: number;
}

export interface Request {
  url: URL;
  headers?: Record<string, string>;
  /** Sent to the origin of `url` only, wherever redirects lead. */
  authorization?: string;
  /** Makes it a POST. */
  body?: string;
}

export interface Reply {
  /** Where the redirects ended. */
  url: URL;
  status: number;
  headers: IncomingMessage['headers'];
  chunks: AsyncGenerator<Buffer>;
  close(): void;
}

export class NetworkError extends Error {
  constructor(
    message: string,
    readonly code: string,
  ) {
    super(message);
  }
}

const IDLE_SECONDS = 15;
const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];

/** Node's own messages hold addresses and OpenSSL's thread ids, which differ from one try to the next. */
const CAUSES: Record<string, string> = {
  ECONNREFUSED: 'connection refused',
  ECONNRESET: 'the connection was closed early',
  EPIPE: 'the connection was closed early',
  ENOTFOUND: 'no such host',
  EAI_AGAIN: 'the DNS lookup failed',
  EHOSTUNREACH: 'no route to host',
  ENETUNREACH: 'the network is unreachable',
  ETIMEDOUT: 'the connection timed out',
  EPROTO: 'the TLS handshake failed; does the server speak plain HTTP?',
  ERR_TLS_CERT_ALTNAME_INVALID: 'the TLS certificate is for another host',
};

function networkError(error: unknown, host: string): NetworkError {
  const code = stringAt(error, 'code') ?? '';
  const untrusted = /CERT|SIGNATURE/.test(code) && `the TLS certificate is not trusted (${code})`;
  return new NetworkError(`${host}: ${CAUSES[code] ?? (untrusted || code || messageOf(error))}`, code);
}

function exchange({ url, headers, authorization, body }: Request, connection: Connection): Promise<Reply> {
  const { signal, trust, insecure, idleSeconds = IDLE_SECONDS } = connection;
  const failure = (error: unknown): unknown =>
    signal.aborted ? signal.reason : networkError(error, url.host);

  async function* chunksOf(response: IncomingMessage): AsyncGenerator<Buffer> {
    try {
      yield* response;
    } catch (error) {
      throw failure(error);
    }
  }

  return new Promise((resolve, reject) => {
    const request = (url.protocol === 'https:' ? secureRequest : plainRequest)(url, {
      method: body === undefined ? 'GET' : 'POST',
      headers: { 'user-agent': CONTROLLER_NAME, ...headers, ...(authorization && { authorization }) },
      auth: null,
      agent: false,
      ...(trust && { secureContext: trust }),
      rejectUnauthorized: !insecure,
      timeout: idleSeconds * 1000,
      signal,
    });
    let open: { destroy(error?: Error): unknown } = request;
    request.on('timeout', () => open.destroy(new Error(`timed out: no answer for ${idleSeconds} s`)));
    request.on('error', (error) => reject(failure(error)));
    request.on('response', (response) => {
      open = response;
      const { statusCode: status = 0, headers: received } = response;
      resolve({ url, status, headers: received, chunks: chunksOf(response), close: () => request.destroy() });
    });
    request.end(body);
  });
}

/** The error does not quote the text, which may hold a password. */
export function parseUrl(text: string, what: string, base?: URL): URL {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  if (url?.protocol !== 'https:' && url?.protocol !== 'http:') {
    throw new Error(`${what} is not a valid http:// or https:// URL`);
  }
  if (base?.protocol === 'https:' && url.protocol === 'http:') {
    throw new Error(`${what} leads from HTTPS to plain HTTP`);
  }
  return url;
}

/** Without the parts that can hold a credential: the user, the password and the query. */
export function publicUrl(url: URL): string {
  return url.origin + url.pathname;
}

/** Sends a request and follows its redirects. The caller reads the reply to its end, or closes it. */
export async function send(request: Request, connection: Connection): Promise<Reply> {
  let { url } = request;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects += 1) {
    const authorization = url.origin === request.url.origin ? request.authorization : undefined;
    const reply = await exchange({ ...request, url, authorization }, connection);
    if (!REDIRECTS.includes(reply.status) || !reply.headers.location) return reply;
    reply.close();
    url = parseUrl(reply.headers.location, 'a redirect', url);
  }
  throw new Error(`more than the limit of ${MAX_REDIRECTS} redirects`);
}

/** Uses none of the server's own words, which may echo a credential or change with each try. */
export function describeStatus(status: number): string {
  return `HTTP ${status} ${STATUS_CODES[status] ?? ''}`.trim();
}

/** `send`, for when only 200 will do. */
export async function download(request: Request, connection: Connection): Promise<Reply> {
  const reply = await send(request, connection);
  if (reply.status === 200) return reply;
  reply.close();
  const advice = request.authorization ? 'the credentials were refused' : 'credentials are needed';
  throw new Error(describeStatus(reply.status) + (reply.status === 401 ? `: ${advice}` : ''));
}

export async function* metered(chunks: AsyncIterable<Buffer>, budget: Budget): AsyncGenerator<Buffer> {
  for await (const chunk of chunks) {
    budget.spend(chunk.length);
    yield chunk;
  }
}

export async function readBody(reply: Reply, budget: Budget): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of metered(reply.chunks, budget)) chunks.push(chunk);
  return Buffer.concat(chunks);
}
