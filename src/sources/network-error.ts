import { STATUS_CODES } from 'node:http';
import { numberAt, stringAt } from '../api/json.js';
import { messageOf } from '../api/text.js';

export class NetworkError extends Error {
  constructor(
    message: string,
    /** The server answered a TLS greeting with something else. */
    readonly isNotTls: boolean,
  ) {
    super(message);
  }
}

const CLOSED = 'the connection was closed early';
const NOT_TLS = 'the TLS handshake failed; does the server speak plain HTTP?';

/** The libraries' own messages hold addresses and OpenSSL's thread ids, which differ from one try to the next. */
const CAUSES: [code: RegExp, cause: string][] = [
  [/^ECONNREFUSED$/, 'connection refused'],
  [/^(ECONNRESET|EPIPE|UND_ERR_SOCKET|UND_ERR_RES_CONTENT_LENGTH_MISMATCH|HPE_INVALID_EOF_STATE)$/, CLOSED],
  [/^ENOTFOUND$/, 'no such host'],
  [/^EAI_AGAIN$/, 'the DNS lookup failed'],
  [/^EHOSTUNREACH$/, 'no route to host'],
  [/^ENETUNREACH$/, 'the network is unreachable'],
  [/^ETIMEDOUT$/, 'the connection timed out'],
  [/^(EPROTO|ERR_SSL_WRONG_VERSION_NUMBER|ERR_SSL_PACKET_LENGTH_TOO_LONG)$/, NOT_TLS],
  [/^(ERR_TLS_CERT_ALTNAME_INVALID|UND_ERR_PRX_TLS)$/, 'the TLS certificate is for another host'],
  [/^(HPE_|HTTPParserError$|UND_ERR_HEADERS_OVERFLOW$)/, 'the answer is not valid HTTP'],
];

/** Uses none of the server's own words, which may echo a credential or change with each try. */
export function describeStatus(status: number): string {
  return `HTTP ${status} ${STATUS_CODES[status] ?? ''}`.trim();
}

function causeOf(error: unknown, idleSeconds: number): string {
  const code = stringAt(error, 'code') ?? stringAt(error, 'name') ?? '';
  // For plain HTTP, undici turns a proxy's 407 into an error with only these words to know it by.
  const refusal = messageOf(error).endsWith('Required (407)') ? 407 : numberAt(error, 'status');
  if (refusal) return `the proxy answered ${describeStatus(refusal)}`;
  if (/^UND_ERR_.*_TIMEOUT$/.test(code)) return `timed out: no answer for ${idleSeconds} s`;
  const [, known] = CAUSES.find(([pattern]) => pattern.test(code)) ?? [];
  const untrusted = /CERT|SIGNATURE/.test(code) && `the TLS certificate is not trusted (${code})`;
  return known ?? (untrusted || code || messageOf(error));
}

/** `route` names the server, and the proxy if there is one. */
export function networkError(error: unknown, route: string, idleSeconds: number): NetworkError {
  const cause = causeOf(error, idleSeconds);
  return new NetworkError(`${route}: ${cause}`, cause === NOT_TLS);
}
