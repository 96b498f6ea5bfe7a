import { isIP } from 'node:net';
import type { SecureContext } from 'node:tls';
import { Agent, buildConnector, Client, errors, ProxyAgent, type Dispatcher } from 'undici';

export interface Route {
  proxy: URL | undefined;
  proxyAuthorization: string | undefined;
  trust: SecureContext | undefined;
  insecure: boolean | undefined;
  idleMs: number;
  /** Also ends a connection that is still being made. */
  signal: AbortSignal;
}

/** The proxy would not open a tunnel. Without a status, it hung up. */
export class TunnelError extends Error {
  constructor(readonly status?: number) {
    super('the connection was closed early');
  }
}

/** Left to itself, undici dials a proxy that hangs up again and again, and reports a refusal only in words. */
function tunnelClient(proxy: URL, tls: buildConnector.BuildOptions, idleMs: number): Dispatcher {
  const dial = buildConnector(tls);
  const client = new Client(proxy.origin, {
    headersTimeout: idleMs,
    // TLS allows no address as a server name.
    connect: (target, done) =>
      dial(isIP(target.hostname) ? { ...target, servername: undefined } : target, done),
  });
  const connect = client.connect.bind(client);
  const checked = async (request: Dispatcher.ConnectOptions): Promise<Dispatcher.ConnectData> => {
    const tunnel = await connect(request).catch((error: unknown) => {
      throw error instanceof errors.SocketError ? new TunnelError() : error;
    });
    if (tunnel.statusCode === 200) return tunnel;
    tunnel.socket.on('error', () => undefined).destroy();
    throw new TunnelError(tunnel.statusCode);
  };
  return Object.assign(client, { connect: checked });
}

/** For one request. As in Go, HTTPS goes through a proxy in a tunnel, and plain HTTP as a request to the proxy. */
export function dispatcherFor({
  proxy,
  proxyAuthorization,
  trust,
  insecure,
  idleMs,
  signal,
}: Route): Dispatcher {
  const tls = {
    ...(trust && { secureContext: trust }),
    rejectUnauthorized: !insecure,
    timeout: idleMs,
    signal,
  };
  if (!proxy) return new Agent({ connect: tls });
  return new ProxyAgent({
    uri: proxy.origin,
    token: proxyAuthorization,
    proxyTunnel: false,
    requestTls: tls,
    proxyTls: tls,
    clientFactory: () => tunnelClient(proxy, tls, idleMs),
  });
}
