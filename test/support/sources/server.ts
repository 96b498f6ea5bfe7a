import 'reflect-metadata';
import { KeyObject, webcrypto } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type RequestListener, type ServerResponse } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import * as x509 from '@peculiar/x509';
import { afterAll } from 'vitest';

export const USERNAME = 'reader';
export const PASSWORD = 'pa55:w@rd-never-shown';
export const LOGIN = `Basic ${Buffer.from(`${USERNAME}:${PASSWORD}`).toString('base64')}`;

export interface Tls {
  ca: string;
  cert: string;
  key: string;
}

/** A new authority, and a certificate from it for 127.0.0.1 and `*.shop.test`. */
export async function generateTls(): Promise<Tls> {
  const signingAlgorithm = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
  const newKeys = () => webcrypto.subtle.generateKey(signingAlgorithm, true, ['sign', 'verify']);
  const [authority, server] = [await newKeys(), await newKeys()];
  const issue = async (subject: string, publicKey: webcrypto.CryptoKey, extension: x509.Extension) => {
    const signer = { issuer: 'CN=Test CA', signingKey: authority.privateKey, signingAlgorithm };
    const params = { ...signer, subject, publicKey, extensions: [extension] };
    return `${(await x509.X509CertificateGenerator.create(params)).toString('pem')}\n`;
  };
  const address = new x509.SubjectAlternativeNameExtension([
    { type: 'ip', value: '127.0.0.1' },
    { type: 'dns', value: '*.shop.test' },
  ]);
  return {
    ca: await issue('CN=Test CA', authority.publicKey, new x509.BasicConstraintsExtension(true)),
    cert: await issue('CN=Test server', server.publicKey, address),
    key: KeyObject.from(server.privateKey).export({ type: 'pkcs8', format: 'pem' }).toString(),
  };
}

export interface Server {
  url: string;
  host: string;
  requests: IncomingMessage[];
}

export type Serve = (handler: RequestListener, tls?: Tls) => Promise<Server>;

/** Starts loopback servers that last as long as the test file. */
export function useServers(): Serve {
  const closers: (() => void)[] = [];
  afterAll(() => closers.forEach((close) => close()));
  return async (handler, tls) => {
    const server = tls ? createSecureServer({ cert: tls.cert, key: tls.key }) : createServer();
    const requests: IncomingMessage[] = [];
    server.on('request', (request) => requests.push(request)).on('request', handler);
    closers.push(() => server.close().closeAllConnections());
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
    return { url: `${tls ? 'https' : 'http'}://${host}`, host, requests };
  };
}

export function sending(body: Buffer | string): RequestListener {
  return (_request, response) => response.end(body);
}

export function redirectingTo(origin: string): RequestListener {
  return (request, response) => response.writeHead(307, { location: origin + request.url }).end();
}

/** Like a careless server, it echoes what it was sent. */
export function challenge(request: IncomingMessage, response: ServerResponse, scheme = 'Basic realm="test"') {
  const errors = [{ code: 'UNAUTHORIZED', message: `refused ${request.headers.authorization}` }];
  response.writeHead(401, { 'www-authenticate': scheme }).end(JSON.stringify({ errors }));
}

export function behindPassword(handler: RequestListener): RequestListener {
  return (request, response) =>
    request.headers.authorization === LOGIN ? handler(request, response) : challenge(request, response);
}
