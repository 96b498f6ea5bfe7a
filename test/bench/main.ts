import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { cpus, totalmem } from 'node:os';
import { parseArgs } from 'node:util';
import { gzipSync } from 'node:zlib';
import { Header } from 'tar';
import { copyBundle } from './copy.js';
import { inParallel, names, objectsOf, specOf } from './fleet.js';
import { MEASUREMENTS, report, settle } from './measurements.js';
import { startRig } from './rig.js';

const { values } = parseArgs({
  options: {
    bundles: { type: 'string', default: '1000' },
    installed: { type: 'string', default: '1000' },
    samples: { type: 'string', default: '300' },
    only: { type: 'string', default: 'latency,storm,idle,installs,restart,clutter,large' },
  },
});
const chosen = values.only.split(',').map((name) => {
  if (name in MEASUREMENTS) return MEASUREMENTS[name as keyof typeof MEASUREMENTS];
  throw new Error(`--only takes ${Object.keys(MEASUREMENTS).join(', ')}`);
});

function archiveOf(name: string): Buffer {
  const content = Buffer.from(JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objectsOf(name) }));
  const tar = Buffer.alloc(512 * (3 + Math.ceil(content.length / 512)));
  new Header({ path: 'manifests/all.json', type: 'File', size: content.length, mode: 0o644 }).encode(tar);
  content.copy(tar, 512);
  return gzipSync(tar);
}

let fetches = 0;
const archives = createServer((request, response) => {
  fetches++;
  response.end(archiveOf(request.url!.slice(1)));
}).listen(0, '127.0.0.1');
await once(archives, 'listening');
const sourceOf = (name: string) => ({
  type: 'http',
  http: { url: `http://127.0.0.1:${(archives.address() as AddressInfo).port}/${name}` },
});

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
  // One in ten is fetched, so that a restart has something that it could fetch again.
  await inParallel(
    installed,
    (name) => rig.fleet.install(name, specOf(name, name.endsWith('0') ? sourceOf(name) : undefined)),
    64,
  );
  report(`install ${installed.length} bundles`, `${((performance.now() - started) / 1000).toFixed(0)} s`);
  if (installed.length < bundles.length) {
    await rig.controller.stop();
    await copyBundle(rig, bundles[1]!, bundles.slice(installed.length));
    await rig.startController();
  }
  await inParallel(twins, (name) => rig.fleet.installTwin(name));
  for (const measure of chosen) {
    await settle(rig);
    await measure({ rig, bundles, twins, samples: Number(values.samples), fetches: () => fetches });
  }
  report('peak memory of the last process', `${rig.mebibytes('VmHWM').toFixed(0)} MiB`);
} finally {
  archives.close();
  await rig.stop();
}
