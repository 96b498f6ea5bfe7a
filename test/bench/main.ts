import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { cpus, totalmem } from 'node:os';
import { parseArgs } from 'node:util';
import { LIMITS } from '../../src/api/names.js';
import { tgz } from '../support/sources/archive.js';
import { autoscaler } from './autoscaler.js';
import { report, settle } from './bench.js';
import { copyBundle } from './copy.js';
import { churn, clutter, idle, restart } from './cost.js';
import { inParallel, names, objectsOf, specOf } from './fleet.js';
import { largeBundles, sharedObjects } from './large.js';
import { manyPods } from './pods.js';
import { startRig } from './rig.js';
import { shards } from './shards.js';
import { causes, duringInstalls, latency, storm } from './speed.js';

const MEASUREMENTS = {
  latency,
  storm,
  idle,
  installs: duringInstalls,
  restart,
  clutter,
  causes,
  large: largeBundles,
  shared: sharedObjects,
  autoscaler,
  shards,
  pods: manyPods,
  churn,
};

const { values } = parseArgs({
  options: {
    bundles: { type: 'string', default: '1000' },
    installed: { type: 'string', default: '1000' },
    samples: { type: 'string', default: '300' },
    minutes: { type: 'string', default: '10' },
    only: { type: 'string', default: 'latency,storm,idle,installs,restart,clutter,causes,large' },
  },
});
const chosen = values.only.split(',').map((name) => {
  if (name in MEASUREMENTS) return MEASUREMENTS[name as keyof typeof MEASUREMENTS];
  throw new Error(`--only takes ${Object.keys(MEASUREMENTS).join(', ')}`);
});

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

report(
  'machine',
  `${cpus().length} x ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`,
);
const rig = await startRig();
try {
  const bundles = names('bundle', Number(values.bundles));
  const twins = names('floor', Math.min(bundles.length, 1000));
  const installed = bundles.slice(0, Number(values.installed));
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
  for (const measure of chosen) {
    await settle(rig);
    await measure({
      rig,
      bundles,
      twins,
      samples: Number(values.samples),
      minutes: Number(values.minutes),
      fetches: () => fetches,
      sourceOf,
    });
  }
  report('peak memory of the last process', `${rig.mebibytes('VmHWM').toFixed(0)} MiB`);
} finally {
  archives.close();
  await rig.stop();
}
