import { createPrivateKey, KeyObject, webcrypto, X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import { CONTROLLER_NAME } from '../../api/names.js';

const HOUR_MS = 3_600_000;
const LIFETIME_MS = 365 * 24 * HOUR_MS;
const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };

/** Both in PEM. */
export interface KeyPair {
  cert: string;
  key: string;
}

/** A self-signed serving certificate. It is its own trust anchor, so there is no authority's key to guard. */
export async function issue(hosts: string[], now: Date): Promise<KeyPair> {
  // Loaded only here, about once a year, to spare the memory. The order matters.
  await import('reflect-metadata');
  const x509 = await import('@peculiar/x509');
  const keys = await webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  const certificate = await x509.X509CertificateGenerator.createSelfSigned({
    name: `CN=${CONTROLLER_NAME}-webhook@${now.getTime()}`,
    // The API server's clock may be behind ours.
    notBefore: new Date(now.getTime() - HOUR_MS),
    notAfter: new Date(now.getTime() + LIFETIME_MS),
    keys,
    signingAlgorithm: ALGORITHM,
    extensions: [
      new x509.SubjectAlternativeNameExtension(
        hosts.map((value) => ({ type: isIP(value) ? 'ip' : 'dns', value })),
      ),
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
    ],
  });
  const key = KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' }).toString();
  return { cert: `${certificate.toString('pem')}\n`, key };
}

/** Why a pair must be replaced, if it must. It is renewed when a third of its life is left. */
export function flawOf({ cert, key }: KeyPair, hosts: string[], now: Date): string | undefined {
  let parsed: X509Certificate;
  try {
    parsed = new X509Certificate(cert);
    if (!parsed.checkPrivateKey(createPrivateKey(key))) return 'its key does not match';
  } catch {
    return 'it is missing or unreadable';
  }
  const uncovered = hosts.find((host) => !(isIP(host) ? parsed.checkIP(host) : parsed.checkHost(host)));
  if (uncovered) return `it does not cover ${uncovered}`;
  const [from, to] = [Date.parse(parsed.validFrom), Date.parse(parsed.validTo)];
  return to - now.getTime() < (to - from) / 3 ? 'it is near its end' : undefined;
}

/** The certificate alone, or nothing if the text holds none. */
export function certificateIn(text: string): string {
  try {
    return new X509Certificate(text).toString();
  } catch {
    return '';
  }
}
