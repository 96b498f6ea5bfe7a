import { X509Certificate } from 'node:crypto';
import { createSecureContext, rootCertificates, type SecureContext } from 'node:tls';
import type { KubeObject } from '../api/object.js';
import { secretValue } from '../api/secrets.js';
import { basic, loginInUrl, type Connection } from './request.js';
import type { UnpackContext, SourceOf } from './source.js';

export interface Access {
  connection: Connection;
  authorization?: string;
}

export function secretText(secret: KubeObject, key: string): string | undefined {
  return secretValue(secret, key).toString() || undefined;
}

/** A value made by `--from-file` or `echo | base64` ends in a newline that was never meant. */
export function loginInSecret(secret: KubeObject): string | undefined {
  const [username, password] = ['username', 'password'].map((key) =>
    secretText(secret, key)?.replace(/\r?\n$/, ''),
  );
  return password === undefined ? undefined : basic(username ?? '', password);
}

/** Trusts these PEM certificates beside the built-in authorities. */
export function trusting(pem: string | undefined, what: string): SecureContext | undefined {
  if (!pem) return undefined;
  try {
    // TLS passes over what it cannot read, and would blame the server.
    new X509Certificate(pem);
  } catch {
    throw new Error(`${what} is not a PEM certificate`);
  }
  return createSecureContext({ ca: [...rootCertificates, pem] });
}

/** How to reach a `git` or `http` source. A Secret's login goes before one in the URL. */
export async function accessTo(
  url: URL,
  auth: SourceOf<'http'>['auth'],
  context: UnpackContext,
): Promise<Access> {
  const connection = { memory: context.memory, insecure: auth?.insecureSkipVerify };
  // RukPak stored `secret: {name: ""}` for a source with no Secret.
  const name = auth?.secret?.name;
  if (!name) return { connection, authorization: loginInUrl(url) };

  const secret = await context.readSecret(name);
  const trust = trusting(secretText(secret, 'ca.crt'), `ca.crt in Secret ${name}`);
  const login = loginInSecret(secret);
  if (!login && !trust) throw new Error(`Secret ${name} needs the keys username and password, or ca.crt`);
  return { connection: { ...connection, trust }, authorization: login ?? loginInUrl(url) };
}
