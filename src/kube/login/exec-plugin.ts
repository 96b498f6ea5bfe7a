import { spawn } from 'node:child_process';
import { isatty } from 'node:tty';
import { parseJson, stringAt } from '../../api/json.js';
import { messageOf } from '../../api/text.js';
import type { ExecConfig } from './exec-config.js';

/** client-go waits for ever. A person at a terminal may have a browser to visit; anything else is probably stuck. */
const ATTENDED_LIMIT_MS = 600_000;
const UNATTENDED_LIMIT_MS = 120_000;

/** The `status` of an ExecCredential. */
export interface ExecCredential {
  token?: string;
  cert?: string;
  key?: string;
  /** In milliseconds since the epoch. Infinity if the plugin names no time. */
  expiresAt: number;
}

function isInteractive({ interactiveMode }: ExecConfig): boolean {
  if (interactiveMode === 'Always' && !isatty(0)) {
    throw new Error('has the interactiveMode Always, but standard input is not a terminal');
  }
  return interactiveMode !== 'Never' && isatty(0);
}

function startFailure(error: Error, { installHint }: ExecConfig): string {
  if (stringAt(error, 'code') !== 'ENOENT') return `cannot be run: ${error.message}`;
  const hint = installHint?.trim().replace(/\s+/g, ' ');
  return hint ? `is not installed. ${hint}` : 'is not installed, or is not on PATH';
}

/** Its standard error is always ours, and so is its standard input if it may ask questions. */
function outputOf(config: ExecConfig, signal: AbortSignal): Promise<string> {
  const { apiVersion, command, args, env, cluster } = config;
  const interactive = isInteractive(config);
  const info = { kind: 'ExecCredential', apiVersion, spec: { cluster, interactive } };
  const limitMs = interactive || isatty(2) ? ATTENDED_LIMIT_MS : UNATTENDED_LIMIT_MS;
  const child = spawn(command, args, {
    env: { ...process.env, ...env, KUBERNETES_EXEC_INFO: JSON.stringify(info) },
    stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'inherit'],
  });
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    const settle = (problem?: string): void => {
      clearTimeout(timer);
      signal.removeEventListener('abort', stop);
      process.off('exit', stop);
      child.kill('SIGKILL');
      // A process that the plugin started may still hold the pipe open.
      child.stdout.destroy();
      if (problem) reject(new Error(problem));
      else resolve(Buffer.concat(chunks).toString());
    };
    const stop = (): void => settle('was stopped');
    const timer = setTimeout(() => settle(`did not finish within ${limitMs / 1000}s`), limitMs);
    signal.addEventListener('abort', stop);
    process.on('exit', stop);
    child.on('error', (error) => settle(startFailure(error, config)));
    child.on('close', (code, killedBy) => {
      settle(code === 0 ? undefined : `failed with ${killedBy ?? `exit code ${code}`}`);
    });
    child.stdout.on('data', (chunk: Buffer) => chunks.push(chunk));
  });
}

/** No error quotes the output, which may hold a token. */
function credentialIn(output: string, { apiVersion }: ExecConfig): ExecCredential {
  const answer = parseJson(output);
  if (answer === undefined) throw new Error('printed something that is not JSON');
  if ((stringAt(answer, 'apiVersion') ?? apiVersion) !== apiVersion) {
    throw new Error(`printed another apiVersion than the kubeconfig's, ${apiVersion}`);
  }
  const [token, cert, key, expiry] = [
    'token',
    'clientCertificateData',
    'clientKeyData',
    'expirationTimestamp',
  ].map((name) => stringAt(answer, 'status', name) || undefined);
  if (Boolean(cert) !== Boolean(key)) throw new Error('printed only one of a certificate and its key');
  if (!token && !cert) throw new Error('printed neither a token nor a certificate');
  const expiresAt = expiry ? Date.parse(expiry) : Infinity;
  if (Number.isNaN(expiresAt)) throw new Error('printed an expirationTimestamp that is not a time');
  return { token, cert, key, expiresAt };
}

/** Runs a credential plugin once. The signal kills it. */
export async function runPlugin(config: ExecConfig, signal: AbortSignal): Promise<ExecCredential> {
  try {
    return credentialIn(await outputOf(config, signal), config);
  } catch (error) {
    throw new Error(`the credential plugin ${config.command} ${messageOf(error)}`);
  }
}
