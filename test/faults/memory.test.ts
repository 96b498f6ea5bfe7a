import { readFileSync } from 'node:fs';
import { beforeAll, expect, it } from 'vitest';
import { DEFAULT_NAMESPACE } from '../../src/api/names.js';
import { bundleDeployment, configMap, installStateIs, namespace } from '../support/bundles.js';
import { useCluster } from '../support/cluster.js';
import { startController, type ControllerProcess } from '../support/controller.js';
import { configMapYaml, tgz } from '../support/sources/archive.js';
import { sending, useServers } from '../support/sources/server.js';

const SOURCES = 30;
const LIMIT_MIB = 700;
const PATIENCE_MS = 14 * 60_000;

const cluster = useCluster();
const serve = useServers();

const REFUSED = installStateIs('InstallFailed', 'more than the limit of 3,000 objects');
const fromUrl = (name: string, url: string) =>
  bundleDeployment(name, { installNamespace: 'default', source: { type: 'http', http: { url } } });

/** 60 MB, of which only the last object is one too many: as one YAML file, one JSON file, and a file for each object. */
function largeArchives(): Buffer[] {
  const [names, value] = [Array.from({ length: 3001 }, (_, index) => `c${index}`), 'x'.repeat(20_000)];
  const json = names.map((name) => JSON.stringify(configMap(name, { value })));
  return [
    tgz({ 'manifests/all.yaml': names.map((name) => configMapYaml(name, value)).join('---\n') }),
    tgz({ 'manifests/all.json': json.join('\n') }),
    tgz(Object.fromEntries(json.map((object, index) => [`manifests/${index}.json`, object]))),
  ];
}

function peakMib({ pid }: ControllerProcess): number {
  return Number(/VmHWM:\s*(\d+) kB/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;
}

beforeAll(() => cluster.apply(namespace(DEFAULT_NAMESPACE)));

it(
  `refuses ${SOURCES} sources of 60 MB within ${LIMIT_MIB} MiB, also after a restart, and installs a small one meanwhile`,
  { timeout: 2 * PATIENCE_MS },
  async ({ annotate }) => {
    // A server for each, since the controller sends only a few requests to one host at a time.
    const archives = largeArchives();
    const servers = await Promise.all(
      Array.from({ length: SOURCES }, (_, index) => serve(sending(archives[index % archives.length]!))),
    );
    const names = servers.map((_, index) => `large-${index}`);
    await cluster.apply(servers.map(({ url }, index) => fromUrl(names[index]!, url)));

    for (const round of ['start', 'restart']) {
      for (const { requests } of servers) requests.length = 0;
      const controller = await startController(cluster);
      const triedAgain = () => servers.filter(({ requests }) => requests.length > 1).length;
      await expect.poll(() => servers.every(({ requests }) => requests.length > 0)).toBe(true);

      // Large enough to need a thread.
      const small = await serve(sending(tgz({ 'a.yaml': configMapYaml(round, 'x'.repeat(100_000)) })));
      await cluster.apply(fromUrl(round, small.url));
      await cluster.until(round, installStateIs('InstallationSucceeded'));
      expect(triedAgain()).toBeLessThan(SOURCES / 2);

      // The refusals are in the status from before the restart. A second request shows that the first is over.
      await expect.poll(triedAgain, { timeout: PATIENCE_MS, interval: 500 }).toBe(SOURCES);
      for (const name of names) await cluster.until(name, REFUSED);
      await annotate(`peak resident memory after the ${round}: ${peakMib(controller).toFixed(0)} MiB`);
      expect(peakMib(controller)).toBeLessThan(LIMIT_MIB);
      await controller.stop('SIGKILL');
    }
  },
);
