import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { LIMITS } from '../../src/api/names.js';
import { tgz } from '../support/sources/archive.js';
import { report, settle, type Bench } from './bench.js';
import { copyBundle } from './copy.js';
import { inParallel, names, objectsOf, specOf } from './fleet.js';
import { startRig } from './rig.js';

export interface FleetOptions extends Pick<Bench, 'samples' | 'minutes'> {
  bundles: number;
  /** How many of the bundles the controller installs. The rest are copies. */
  installed: number;
}

/** Starts a cluster with a fleet of bundles, and makes the measurements on it one after another. */
export async function onFleet(options: FleetOptions, measurements: ((bench: Bench) => Promise<void>)[]) {
  let fetches = 0;
  const archives = createServer((request, response) => {
    fetches++;
    const list = { apiVersion: 'v1', kind: 'List', items: objectsOf(request.url!.slice(1)) };
    response.end(tgz({ 'manifests/all.json': JSON.stringify(list) }));
  }).listen(0, '127.0.0.1');
  await once(archives, 'listening');

  const origin = `http://127.0.0.1:${(archives.address() as AddressInfo).port}`;
  // One in ten is fetched, so that a restart has something that it could fetch again.
  const sourceOf = (name: string) =>
    name.endsWith('0') ? { type: 'http', http: { url: `${origin}/${name}` } } : undefined;

  const rig = await startRig();
  try {
    const bundles = names('bundle', options.bundles);
    const twins = names('floor', Math.min(bundles.length, 1000));
    const installed = bundles.slice(0, options.installed);
    await rig.startController();
    const started = performance.now();
    await inParallel(installed, (name) => rig.fleet.install(name, specOf(name, sourceOf(name))), 64);
    report(`install ${installed.length} bundles`, `${((performance.now() - started) / 1000).toFixed(0)} s`);
    if (installed.length < bundles.length) {
      // With a full history, a status is as large as it gets.
      for (let i = 0; i < LIMITS.history; i++) await rig.fleet.flip([bundles[1]!], i % 2 === 1);
      await rig.controller.stop();
      await copyBundle(rig, bundles[1]!, bundles.slice(installed.length));
      await rig.startController();
    }
    await inParallel(twins, (name) => rig.fleet.installTwin(name));
    for (const measure of measurements) {
      await settle(rig);
      await measure({ ...options, rig, bundles, twins, fetches: () => fetches, sourceOf });
    }
  } finally {
    archives.close();
    await rig.stop();
  }
}
