import { parseJson, recordsAt, stringAt } from '../../api/json.js';
import { byteBudget, MIB } from '../budget.js';
import type { Access } from '../credentials.js';
import { describeStatus, download, NetworkError, parseUrl, readBody, send, type Reply } from '../request.js';
import { failedTo } from '../source.js';

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

async function readJson(reply: Reply): Promise<unknown> {
  return parseJson((await readBody(reply, byteBudget("the registry's answer", MIB))).toString());
}

function parameter(challenge: string, name: string): string | undefined {
  const found = new RegExp(`[\\s,]${name}=(?:"([^"]*)"|([^\\s,]*))`, 'i').exec(challenge);
  return found?.[1] ?? found?.[2];
}

/** One repository of a registry, read by the OCI distribution protocol. */
export class Repository {
  /** Nothing is sent until the registry asks, and says which kind it wants. */
  private authorization: string | undefined;

  constructor(
    /** The registry's `/v2/`. */
    private readonly api: URL,
    private readonly name: string,
    private readonly access: Access,
  ) {}

  /** Logs in when challenged, which also renews a token that has run out. */
  async get(path: string, accept = '*/*'): Promise<Reply> {
    let reply = await this.send(path, accept);
    // A challenge from wherever a redirect led must not draw the password there.
    if (reply.status === 401 && reply.url.origin === this.api.origin) {
      reply.close();
      this.authorization = await this.answer(reply.headers['www-authenticate'] ?? '');
      reply = await this.send(path, accept);
    }
    if (reply.status !== 200) throw await this.failure(reply);
    return reply;
  }

  private async send(path: string, accept: string): Promise<Reply> {
    const url = new URL(`${this.name}/${path}`, this.api);
    try {
      return await send(
        { url, headers: { accept }, authorization: this.authorization },
        this.access.connection,
      );
    } catch (error) {
      // As for Docker, a registry on this machine may speak plain HTTP.
      const isPlain = error instanceof NetworkError && error.code === 'EPROTO' && url.protocol === 'https:';
      if (!isPlain || !LOOPBACK.test(url.hostname)) throw error;
      this.api.protocol = 'http:';
      return this.send(path, accept);
    }
  }

  private async answer(challenge: string): Promise<string | undefined> {
    const { connection, authorization } = this.access;
    const bearer = /\bBearer\s.*/i.exec(challenge)?.[0];
    if (!bearer) return authorization;

    const url = parseUrl(parameter(bearer, 'realm') ?? '', "the registry's token service", this.api);
    const service = parameter(bearer, 'service');
    if (service) url.searchParams.set('service', service);
    url.searchParams.set('scope', parameter(bearer, 'scope') ?? `repository:${this.name}:pull`);
    const body = await download({ url, authorization }, connection).then(readJson, failedTo('get a token'));
    const token = stringAt(body, 'token') || stringAt(body, 'access_token');
    if (!token) throw new Error("the registry's token service sent no token");
    return `Bearer ${token}`;
  }

  private async failure(reply: Reply): Promise<Error> {
    const [first] = recordsAt(await readJson(reply).catch(() => undefined), 'errors');
    const code = /^[A-Z_]{1,40}$/.exec(stringAt(first, 'code') ?? '');
    const status = describeStatus(reply.status) + (code ? `, ${code[0]}` : '');
    if (reply.status === 404) return new Error(`not found in the registry (${status})`);
    if (reply.status !== 401 && reply.status !== 403) return new Error(`the registry answered ${status}`);
    const advice = this.access.authorization ? 'the credentials were refused' : 'it needs a pullSecret';
    return new Error(`the image does not exist, or ${advice} (${status})`);
  }
}
