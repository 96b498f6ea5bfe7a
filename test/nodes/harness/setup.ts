import { cp, readdir, readFile, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { TestProject } from 'vitest/node';
import { connect } from '../../../src/sandbox/identities.js';
import { packagePath } from '../../../src/sandbox/package.js';
import { clearLeftovers, startChild } from '../../../src/sandbox/process.js';
import { startControlPlane, type ControlPlane } from './control-plane.js';
import { buildBusybox, buildController } from './images.js';
import { layoutOf, type Stage } from './layout.js';
import { startNode } from './node.js';
import { run, timed } from './run.js';

declare module 'vitest' {
  interface ProvidedContext {
    controlPlane: ControlPlane;
  }
}

const CONTROL_PLANE_ROLE = 'node-role.kubernetes.io/control-plane';
const IN_SYSTEM = '--namespace=bundle-health-system';

/** What follows changes mounts and networks, which must never be the host's. */
async function requireIsolation(): Promise<void> {
  const [, rootOnHost] = (await readFile('/proc/self/uid_map', 'utf8')).trim().split(/\s+/);
  if (rootOnHost === '0') throw new Error('these tests run only through `npm run test:nodes`');
}

/** Gathers what helps to understand a failure. */
async function saveState(stage: Stage, kubectl: (...args: string[]) => Promise<string>): Promise<void> {
  const commands = {
    'objects.yaml': ['get', 'bd,nodes,pods,events', '--all-namespaces', '--output=yaml'],
    'bundle-health.log': ['logs', IN_SYSTEM, 'deployment/bundle-health', '--all-pods'],
  };
  for (const [name, args] of Object.entries(commands)) {
    await writeFile(join(stage.logs, name), await kubectl(...args).catch(String));
  }
  for (const name of await readdir(stage.cluster)) {
    if (name.endsWith('.log')) await cp(join(stage.cluster, name), join(stage.logs, name));
  }
}

/** Starts the one cluster that all test files share, and installs the controller as a user would. */
export default async function setup(project: TestProject) {
  await requireIsolation();
  const stage = layoutOf(homedir());
  for (const folder of ['/run', '/var/lib']) await run('mount', ['-t', 'tmpfs', 'tmpfs', folder]);

  const [controlPlane] = await Promise.all([
    timed('started the control plane', startControlPlane(stage)),
    timed(
      'built the image from the Dockerfile',
      buildBusybox(stage).then(() => buildController(stage)),
    ),
  ]);
  const kubectl = (...args: string[]) => run('kubectl', [`--kubeconfig=${controlPlane.kubeconfig}`, ...args]);
  const transport = connect(controlPlane, controlPlane.token);
  const site = { stage, transport, kubeconfig: controlPlane.kubeletKubeconfig };
  const nodes = [
    { name: 'control-plane', kubeletFlags: [`--register-with-taints=${CONTROL_PLANE_ROLE}:NoSchedule`] },
    { name: 'worker' },
  ].map((node) => startNode(site, { ...node, images: ['busybox', 'controller'] }));
  await timed('started two nodes', Promise.all(nodes));
  transport.close();

  const watchPods = [
    'get',
    'pods',
    '-A',
    '--watch',
    '--output=json',
    `--kubeconfig=${controlPlane.kubeconfig}`,
  ];
  await startChild('kubectl', watchPods, { logFile: join(stage.logs, 'pod-history.json') });
  await kubectl('apply', '-k', packagePath('deploy'));
  const rollout = kubectl('rollout', 'status', IN_SYSTEM, 'deployment/bundle-health', '--timeout=180s');
  await timed('installed the controller', rollout).catch(async (error) => {
    await saveState(stage, kubectl);
    throw error;
  });

  project.provide('controlPlane', controlPlane);
  project.provide('helm', join(stage.bin, 'helm'));
  return async () => {
    await saveState(stage, kubectl);
    await clearLeftovers();
  };
}
