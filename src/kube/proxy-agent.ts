import type { Agent, AgentOptions, ClientRequest } from 'node:http';
import type { Socket } from 'node:net';
import { checkServerIdentity, type ConnectionOptions, type PeerCertificate } from 'node:tls';
import { HttpProxyAgent } from 'http-proxy-agent';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { SocksProxyAgent } from 'socks-proxy-agent';

const CONNECT_TIMEOUT_MS = 30_000;

type Target = Parameters<SocksProxyAgent['connect']>[1];

/** For a server that is named by its IP address, the libraries would check its certificate against the proxy's name. */
function verifyingServer(target: Target): Target {
  const name = (target as ConnectionOptions).servername || target.host || '';
  const verify = (_: string, certificate: PeerCertificate): Error | undefined =>
    checkServerIdentity(name, certificate);
  return target.secureEndpoint ? { ...target, checkServerIdentity: verify } : target;
}

class SocksAgent extends SocksProxyAgent {
  override connect(request: ClientRequest, target: Target): Promise<Socket> {
    return super.connect(request, verifyingServer(target));
  }
}

/** Reaches an HTTPS server with CONNECT. */
class TunnelAgent extends HttpsProxyAgent<string> {
  private readonly connecting = new Set<AbortController>();

  override async connect(request: ClientRequest, target: Target): Promise<Socket> {
    const attempt = new AbortController();
    const timer = setTimeout(() => attempt.abort(), CONNECT_TIMEOUT_MS);
    this.connecting.add(attempt);
    // As in client-go, an HTTPS proxy is verified with the cluster's TLS settings.
    const { ca, cert, key, rejectUnauthorized } = target as ConnectionOptions;
    Object.assign(this.connectOpts, { ca, cert, key, rejectUnauthorized, signal: attempt.signal });
    let status = 0;
    request.once('proxyConnect', ({ statusCode }: { statusCode: number }) => (status = statusCode));
    try {
      const socket = await super.connect(request, verifyingServer(target));
      // The library would hand on the refusal as the server's answer, and a 404 would say that an object is gone.
      if (status !== 200) throw new Error(`the proxy refused the connection with HTTP ${status}`);
      return socket;
    } finally {
      clearTimeout(timer);
      this.connecting.delete(attempt);
    }
  }

  /** A connection to a proxy that has not answered yet would keep the process alive. */
  override destroy(): void {
    for (const attempt of this.connecting) attempt.abort();
    super.destroy();
  }
}

export function proxyAgent(proxy: URL, server: URL, options: AgentOptions): Agent {
  if (proxy.protocol.startsWith('socks')) {
    // Go leaves the look-up of names to the proxy, which this library calls socks5h.
    const address = proxy.href.replace(/^socks5:/, 'socks5h:');
    // Its time-out would cut a quiet watch.
    return new SocksAgent(address, { ...options, timeout: undefined });
  }
  return server.protocol === 'https:' ? new TunnelAgent(proxy, options) : new HttpProxyAgent(proxy, options);
}
