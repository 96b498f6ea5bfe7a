import { execFile } from 'node:child_process';
import { mkdtempSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../src/sandbox/package.js';
import { quantile, report, settle, type Bench } from './bench.js';
import type { Rig } from './rig.js';

const RUNS = 15;

/** Runs a program against the rig's cluster, and gives the time from its start to its exit. */
export function timeCommand(
  { cluster }: Rig,
  program: string,
  args: string[],
  { exitCode = 0, path = '' } = {},
) {
  const env = { PATH: path, HOME: cluster.directory, KUBECONFIG: cluster.kubeconfig };
  const started = performance.now();
  return new Promise<{ ms: number; stdout: string }>((resolve, reject) => {
    execFile(program, args, { env, maxBuffer: Infinity }, (error, stdout, stderr) => {
      if ((error?.code ?? 0) === exitCode) resolve({ ms: performance.now() - started, stdout });
      else
        reject(
          new Error(`${program} ${args.join(' ')} exited with ${error?.code ?? 0}: ${stderr || stdout}`),
        );
    });
  });
}

/** Makes `kubectl bd` find the build, as it finds the installed package. Returns the folder for the PATH. */
function installPlugin({ cluster }: Rig) {
  const folder = mkdtempSync(join(cluster.directory, 'plugins-'));
  symlinkSync(packagePath('dist/cli/main.js'), join(folder, 'kubectl-bd'));
  symlinkSync(process.execPath, join(folder, 'node'));
  return folder;
}

/** `kubectl bd explain NAME` on a Broken bundle, through kubectl, taking turns with `kubectl get bd NAME`. */
export async function explain({ rig, bundles }: Bench) {
  const name = bundles[0]!;
  const path = installPlugin(rig);
  const kubectl = (args: string[], exitCode = 0) =>
    timeCommand(rig, rig.cluster.programs.kubectl, args, { exitCode, path });
  await rig.fleet.flip([name], false);
  await settle(rig);
  const [floor, ours]: [number[], number[]] = [[], []];
  // The first turn fills kubectl's discovery cache, and is not counted.
  for (let turn = 0; turn <= RUNS; turn++) {
    floor.push((await kubectl(['get', 'bd', name])).ms);
    const { ms, stdout } = await kubectl(['bd', 'explain', name], 1);
    if (!stdout.includes('Broken')) throw new Error(`explain does not say Broken: ${stdout}`);
    ours.push(ms);
  }
  const [get, explained] = [quantile(floor.slice(1), 0.5), quantile(ours.slice(1), 0.5)];
  report(
    'kubectl bd explain NAME, median',
    `${explained.toFixed(0)} ms, ${(explained / get).toFixed(2)} times kubectl get bd NAME (${get.toFixed(0)} ms)`,
  );
  await rig.fleet.flip([name], true);
}
