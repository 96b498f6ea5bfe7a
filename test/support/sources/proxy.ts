import { once } from 'node:events';
import { createServer, request as forward, type IncomingMessage } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { connect, type AddressInfo, type Socket } from 'node:net';
import { onTestFinished } from 'vitest';
import type { Tls } from './server.js';

export interface ProxyOptions {
  /** The Proxy-Authorization that it asks for. */
  login?: string;
  tls?: Tls;
  /** Takes the place of opening a tunnel. */
  onTunnel?: (client: Socket) => void;
}

/** A forward proxy for the length of a test. Whatever host it is asked for, it dials that port on loopback. */
export async function startProxy({ login, tls, onTunnel }: ProxyOptions = {}) {
  const server = tls ? createSecureServer({ cert: tls.cert, key: tls.key }) : createServer();
  const seen: string[] = [];
  const sockets = new Set<Socket>();
  const admits = ({ method, url, headers }: IncomingMessage) => {
    seen.push(`${method} ${url}`);
    return headers['proxy-authorization'] === login;
  };

  server.on('connection', (socket: Socket) => sockets.add(socket));
  server.on('request', (request, response) => {
    if (!admits(request)) return void response.writeHead(407).end('log in first');
    const { port, pathname, search } = new URL(request.url!);
    const { 'proxy-authorization': _, ...headers } = request.headers;
    const options = { host: '127.0.0.1', port, path: pathname + search, method: request.method, headers };
    const upstream = forward(options, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode!, reply.headers)),
    );
    request.pipe(upstream.on('error', () => response.destroy()));
  });
  server.on('connect', (request: IncomingMessage, client: Socket) => {
    client.on('error', () => undefined);
    if (!admits(request)) return void client.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
    if (onTunnel) return onTunnel(client);
    const upstream = connect(Number(request.url!.split(':').at(-1)), '127.0.0.1', () => {
      client.write('HTTP/1.1 200 OK\r\n\r\n');
      client.pipe(upstream).pipe(client);
    });
    sockets.add(upstream.on('error', () => client.destroy()));
  });
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });

  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url: `${tls ? 'https' : 'http'}://${host}`, host, seen };
}
