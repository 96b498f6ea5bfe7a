import { mkdir, mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { TestCluster } from './cluster.js';

/** Writes a chart whose templates, and perhaps `crds/`, are these objects. Returns its folder. */
export async function writeChart(
  cluster: TestCluster,
  name: string,
  version: string,
  objects: object[],
  crds: object[] = [],
) {
  const directory = await mkdtemp(join(cluster.directory, `${name}-`));
  await writeFile(join(directory, 'Chart.yaml'), JSON.stringify({ apiVersion: 'v2', name, version }));
  for (const [folder, contents] of Object.entries({ templates: objects, crds })) {
    await mkdir(join(directory, folder));
    await Promise.all(
      contents.map((object, i) => writeFile(join(directory, folder, `${i}.yaml`), JSON.stringify(object))),
    );
  }
  return directory;
}

/** `helm upgrade --install` of these objects, as the release `app` unless the name is `NAMESPACE/RELEASE`. */
export async function helmDeploy(cluster: TestCluster, name: string, objects: object[], ...flags: string[]) {
  const [namespace, release = 'app'] = name.split('/');
  const chart = await writeChart(cluster, release, '1.0.0', objects);
  return cluster.helm(
    'upgrade',
    '--install',
    release,
    chart,
    '-n',
    namespace!,
    '--create-namespace',
    ...flags,
  );
}
