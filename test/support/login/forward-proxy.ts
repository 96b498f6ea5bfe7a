import { once } from 'node:events';
import { createServer as createHttpServer, request, type IncomingMessage } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { connect, createServer, type AddressInfo, type Server, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';

export interface ProxyOptions {
  /** Whatever name is asked for, tunnels lead to the first of these loopback ports and plain requests to the second. */
  tunnelPort: number;
  plainPort: number;
  tls: { cert: Buffer; key: Buffer };
}

export type ForwardProxy = Awaited<ReturnType<typeof startForwardProxy>>;

/** An HTTP, an HTTPS and a SOCKS5 proxy. Asked for `NNN.invalid`, the first two refuse with that status. */
export async function startForwardProxy({ tunnelPort, plainPort, tls }: ProxyOptions) {
  /** One line for each tunnel or plain request, with any credentials that the proxy could read. */
  const log: string[] = [];
  const sockets: Duplex[] = [];
  const keep = <T extends Duplex>(socket: T) => (sockets.push(socket.on('error', () => undefined)), socket);
  const tunnel = (client: Duplex) => client.pipe(keep(connect(tunnelPort, '127.0.0.1'))).pipe(client);

  function record({ method, headers }: IncomingMessage) {
    const password = headers['proxy-authorization']?.replace(/^Basic (.*)/, (_, encoded) => atob(encoded));
    const host = headers.host?.replace(/:\d+$/, '');
    log.push([method, host, password, headers.authorization].filter(Boolean).join(' '));
  }

  const [http, https] = [createHttpServer(), createHttpsServer(tls)].map((server: Server) =>
    server
      .on('connect', (incoming: IncomingMessage, client: Duplex) => {
        record(incoming);
        if (incoming.url?.startsWith('silent.invalid')) return;
        const status = /^(\d{3})\.invalid/.exec(incoming.url ?? '')?.[1] ?? '200';
        keep(client).write(`HTTP/1.1 ${status} Proxy\r\n\r\n`);
        if (status === '200') tunnel(client);
        else client.end();
      })
      .on('request', (incoming: IncomingMessage, response) => {
        record(incoming);
        const { host: _, ...headers } = incoming.headers;
        const path = new URL(incoming.url!).pathname;
        const options = { host: '127.0.0.1', port: plainPort, method: incoming.method, path, headers };
        incoming.pipe(
          request(options, (answer) => answer.pipe(response.writeHead(answer.statusCode!, answer.headers))),
        );
      }),
  );

  const socks = createServer((client) => {
    client.once('data', () => {
      client.write(Buffer.from([5, 0]));
      client.once('data', (asked: Buffer) => {
        const isName = asked[3] === 3;
        log.push(`SOCKS ${isName ? asked.subarray(5, -2).toString() : asked.subarray(4, -2).join('.')}`);
        client.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
        tunnel(client);
      });
    });
  });

  async function listen(server: Server) {
    server.on('connection', (socket: Socket) => keep(socket));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return `127.0.0.1:${(server.address() as AddressInfo).port}`;
  }

  return {
    http: `http://${await listen(http!)}`,
    https: `https://${await listen(https!)}`,
    socks: `socks5://${await listen(socks)}`,
    log,
    close() {
      for (const server of [http!, https!, socks]) server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
