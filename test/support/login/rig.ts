import 'reflect-metadata';
import { execFile } from 'node:child_process';
import { KeyObject, webcrypto } from 'node:crypto';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { X509CertificateGenerator } from '@peculiar/x509';
import { afterAll, beforeAll } from 'vitest';
import { stringify } from 'yaml';
import { shellWord } from '../../../src/api/text.js';
import { packagePath } from '../../../src/sandbox/package.js';
import { startChild } from '../../../src/sandbox/process.js';
import { untilUp } from '../../../src/sandbox/startup.js';
import { useCluster } from '../cluster.js';
import { startForwardProxy, type ForwardProxy } from './forward-proxy.js';

/** One way to log in. What it leaves out is as in a kubeconfig with the administrator's token. */
export interface Setup {
  cluster?: object;
  user?: object;
  /** The body of the shell script `./plugin`, beside the kubeconfig. */
  plugin?: string;
  /** More files, by their path from the kubeconfig's folder. */
  files?: Record<string, string>;
  /** Changes the kubeconfig's text. */
  edit?: (text: string) => string;
  env?: Record<string, string>;
  flags?: string[];
  /** Gives the program a terminal, and types this line. */
  typed?: string;
}

export type Describe = (proxy: ForwardProxy) => Setup;

/** A certificate for the user `carol`, which is its own authority. */
async function clientCertificate() {
  const algorithm = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
  const keys = await webcrypto.subtle.generateKey(algorithm, true, ['sign', 'verify']);
  const cert = await X509CertificateGenerator.createSelfSigned({
    name: 'CN=carol',
    keys,
    signingAlgorithm: algorithm,
  });
  const key = KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' }).toString();
  return { cert: cert.toString('pem'), key };
}

function inTerminal(command: string[]): string[] {
  if (process.platform === 'darwin') return ['script', '-q', '/dev/null', ...command];
  return ['script', '-qec', command.map(shellWord).join(' '), '/dev/null'];
}

/** A control plane that also accepts a client certificate, and the means to log in to it with either program. */
export async function useLoginRig() {
  const carol = await clientCertificate();
  const scratch = mkdtempSync(join(tmpdir(), 'login-'));
  writeFileSync(join(scratch, 'clients.crt'), carol.cert);
  afterAll(() => rmSync(scratch, { recursive: true }));
  const apiServerFlags = [`--client-ca-file=${join(scratch, 'clients.crt')}`];
  const cluster = useCluster({ controlPlaneOnly: true, apiServerFlags });

  /** The API server's own port, and that of a `kubectl proxy`, which serves it over plain HTTP as `admin`. */
  const ports = { secure: 0, plain: 0 };
  beforeAll(async () => {
    const options = { logFile: join(scratch, 'proxy.log'), env: cluster.env };
    const child = await startChild(cluster.programs.kubectl, ['proxy', '--port=0'], options);
    cluster.defer(() => child.stop('SIGKILL'));
    const plain = () => Number(/127\.0\.0\.1:(\d+)\n/.exec(child.logs())?.[1]);
    await untilUp('kubectl proxy', child, async () => plain() > 0);
    Object.assign(ports, { secure: Number(new URL(cluster.server).port), plain: plain() });
  });

  /** Writes the files of a set-up, and starts proxies for it alone. */
  async function prepare(describe: Describe) {
    const tls = {
      cert: readFileSync(cluster.caPath),
      key: readFileSync(join(cluster.directory, 'apiserver.key')),
    };
    const proxy = await startForwardProxy({ tunnelPort: ports.secure, plainPort: ports.plain, tls });
    cluster.defer(() => proxy.close());
    const setup = describe(proxy);
    const home = mkdtempSync(join(scratch, 'home '));
    const folder = join(home, '.kube');
    const name = 'main';
    const text = stringify({
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [
        { name, cluster: { server: cluster.server, 'certificate-authority': 'ca.crt', ...setup.cluster } },
      ],
      users: [{ name, user: setup.user ?? { token: cluster.token } }],
      contexts: [{ name, context: { cluster: name, user: name } }],
      'current-context': name,
    });
    const files = {
      config: setup.edit?.(text) ?? text,
      'ca.crt': tls.cert,
      runs: '',
      plugin: `#!/bin/sh\ncd "$(dirname "$0")"\nprintf '%s\\n' "$KUBERNETES_EXEC_INFO" >>runs\n${setup.plugin}\n`,
      ...setup.files,
    };
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), content, { mode: 0o700 });
    }
    /** What the plugin found in KUBERNETES_EXEC_INFO, for each time that it ran. */
    const runs = () =>
      readFileSync(join(folder, 'runs'), 'utf8')
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line));
    return { setup, home, folder, kubeconfig: join(folder, 'config'), proxy, runs };
  }

  /** Asks the API server who we are. `user` is absent if that failed. */
  async function whoami(program: 'kubectl' | 'ours', describe: Describe) {
    const { setup, home, proxy, runs } = await prepare(describe);
    const { flags = [], typed } = setup;
    const command =
      program === 'kubectl'
        ? [cluster.programs.kubectl, 'auth', 'whoami', '-o', 'json', ...flags]
        : [process.execPath, packagePath('test/support/login/whoami.js'), ...flags];
    const [file, ...args] = typed === undefined ? command : inTerminal(command);
    const env = { PATH: process.env.PATH, HOME: home, ...setup.env };
    const { failed, stdout, stderr } = await new Promise<{ failed: boolean; stdout: string; stderr: string }>(
      (resolve) => {
        const child = execFile(file!, args, { cwd: home, env }, (error, stdout, stderr) =>
          resolve({ failed: Boolean(error), stdout, stderr }),
        );
        child.stdin?.on('error', () => undefined).end(`${typed ?? 'not for the plugin'}\n`);
      },
    );
    proxy.close();
    const user = failed ? undefined : JSON.parse(stdout.slice(stdout.indexOf('{'))).status.userInfo;
    return { outcome: { user, runs: runs(), proxied: proxy.log }, output: stderr + stdout };
  }

  return { cluster, carol, ports, prepare, whoami };
}
