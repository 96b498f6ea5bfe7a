import { STATUS_CODES } from 'node:http';
import { unescape } from 'node:querystring';
import { stringAt } from '../../api/json.js';
import { CONTROLLER_NAME } from '../../api/names.js';

const TIMEOUT_MS = 10_000;

/** Its message never holds any part of the URL, which is a secret, or of the reply, which may quote the URL. */
export class DeliveryError extends Error {
  constructor(
    message: string,
    readonly retryAfterMs = 0,
  ) {
    super(message);
  }
}

/** Fetch refuses a URL with a user name and password, so they move to a header. */
function splitCredentials(url: URL): [target: URL, headers: Record<string, string>] {
  if (!url.username && !url.password) return [url, {}];
  const credentials = Buffer.from(unescape(`${url.username}:${url.password}`)).toString('base64');
  const target = Object.assign(new URL(url), { username: '', password: '' });
  return [target, { Authorization: `Basic ${credentials}` }];
}

/** One attempt to POST a value as JSON. */
export async function post(url: URL, body: object): Promise<void> {
  const [target, authorization] = splitCredentials(url);
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const response = await fetch(target, {
    method: 'POST',
    headers: { 'Content-Type': 'application/json', 'User-Agent': CONTROLLER_NAME, ...authorization },
    body: JSON.stringify(body),
    // Following a redirect can turn the POST into a GET, which would succeed and tell nobody.
    redirect: 'manual',
    signal,
  }).catch((error: unknown) => {
    if (signal.aborted) throw new DeliveryError(`the receiver did not answer in ${TIMEOUT_MS / 1000}s`);
    const code = stringAt(error, 'cause', 'code');
    throw new DeliveryError(`the receiver cannot be reached${code ? ` (${code})` : ''}`);
  });
  await response.body?.cancel().catch(() => undefined);
  if (response.ok) return;
  const { status, headers } = response;
  throw new DeliveryError(
    `the receiver answered ${status} ${STATUS_CODES[status] ?? ''}`.trim(),
    Number(headers.get('retry-after')) * 1000 || 0,
  );
}
