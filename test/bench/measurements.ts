import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import { pause } from '../../src/kube/backoff.js';
import { configMap } from '../support/bundles.js';
import { deployment } from '../support/deployment.js';
import { BROKEN, inParallel, names, NAMESPACE, specOf } from './fleet.js';
import type { Rig } from './rig.js';

export interface Bench {
  rig: Rig;
  bundles: string[];
  twins: string[];
  samples: number;
  /** How many requests the archive server has served. */
  fetches: () => number;
}

const quantile = (values: number[], q: number) =>
  values.toSorted((a, b) => a - b)[Math.ceil(values.length * q) - 1]!;

export const report = (what: string, figure: string) => console.log(`${what.padEnd(46)} ${figure}`);

function compare(what: string, ours: number[], floor: number[], q: number) {
  const [a, b] = [quantile(ours, q), quantile(floor, q)];
  report(what, `${a.toFixed(1)} ms, floor ${b.toFixed(1)} ms: ${(a / b).toFixed(2)}x (n=${ours.length})`);
}

/** Breaks and mends one bundle at a time, taking turns with the floor, and swapping which goes first. */
async function oneAtATime(
  { rig: { fleet }, bundles, twins }: Bench,
  more: (done: number) => boolean,
  restMs: number,
) {
  const times = { ours: [] as number[], floor: [] as number[], names: [] as string[] };
  for (let i = 0; more(i); i++) {
    const turns = [
      [bundles[(i * 37) % bundles.length]!, times.ours],
      [twins[(i * 37) % twins.length]!, times.floor],
    ] as const;
    times.names.push(turns[0][0]);
    for (const [name, into] of i % 2 ? turns.toReversed() : turns) {
      into.push(await fleet.flip([name], false));
      await pause(restMs);
      await fleet.flip([name], true);
      await pause(restMs * Math.random());
    }
  }
  return times;
}

async function latency(bench: Bench) {
  const { fleet } = bench.rig;
  await oneAtATime(bench, (done) => done < 20, 60);
  fleet.writes.clear();
  const { ours, floor, names: flipped } = await oneAtATime(bench, (done) => done < bench.samples, 60);
  compare('one failure, median', ours, floor, 0.5);
  compare('one failure, p99', ours, floor, 0.99);
  const writes = [...new Set(flipped)].reduce((sum, name) => sum + fleet.writes.get(name)!, 0);
  report('status writes per transition', (writes / (2 * ours.length)).toFixed(2));
}

async function storm({ rig, bundles, twins }: Bench) {
  const times = { ours: [] as number[], floor: [] as number[] };
  for (let round = 0; round < 3; round++) {
    for (const [fleet, into] of [
      [twins, times.floor],
      [bundles.slice(0, twins.length), times.ours],
    ] as const) {
      into.push(await rig.fleet.flip(fleet, false));
      await rig.fleet.flip(fleet, true);
      await settle(rig);
    }
  }
  compare(`${twins.length} fail at once, until the last`, times.ours, times.floor, 0.5);
}

/** Waits until the controller has stopped making requests, Events included. */
export async function settle(rig: Rig) {
  for (let requests; !requests || busy(requests()).length > 0; await pause(1500))
    requests = rig.requestsFromNow();
}

const busy = (requests: ReturnType<ReturnType<Rig['requestsFromNow']>>) =>
  requests.filter(({ verb, objectRef }) => verb !== 'watch' && objectRef?.resource !== 'leases');

async function idle({ rig }: Bench) {
  await pause(10_000);
  const [requests, cpu] = [rig.requestsFromNow(), rig.cpuSeconds()];
  await pause(75_000);
  report(
    'idle for 75 s',
    `${busy(requests()).length} requests, ${((rig.cpuSeconds() - cpu) / 0.75).toFixed(2)}% of a core`,
  );
  // Every watch is renewed within that time.
  const watched = requests().filter(({ verb, stage }) => verb === 'watch' && stage === 'ResponseStarted');
  report(
    'open watches',
    String(
      new Set(
        watched.map(({ requestURI }) => requestURI.replace(/(resourceVersion|timeoutSeconds)=\d+/g, '')),
      ).size,
    ),
  );
}

async function duringInstalls(bench: Bench) {
  const { fleet } = bench.rig;
  const sockets: Socket[] = [];
  const hung = createServer((socket) => sockets.push(socket.on('error', () => {}))).listen(0, '127.0.0.1');
  await once(hung, 'listening');
  const ref = `127.0.0.1:${(hung.address() as AddressInfo).port}/hangs:v1`;
  await inParallel(names('hung', 10), (name) =>
    fleet.create(name, specOf(name, { type: 'image', image: { ref } })),
  );
  const times = { ours: [] as number[], floor: [] as number[] };
  for (let round = 0; round < 3; round++) {
    const extra = names(`extra-${round}`, 100);
    let installing = true;
    const installed = inParallel(extra, (name) => fleet.install(name), 100).then(() => (installing = false));
    const { ours, floor } = await oneAtATime(bench, () => installing, 0);
    times.ours.push(...ours);
    times.floor.push(...floor);
    await installed;
    await inParallel(extra, (name) => fleet.remove(name));
  }
  compare('one failure while 100 install, median', times.ours, times.floor, 0.5);
  await inParallel(names('hung', 10), (name) => fleet.remove(name));
  hung.close();
  for (const socket of sockets) socket.destroy();
}

async function restart({ rig, bundles, fetches }: Bench) {
  const { fleet } = rig;
  report('peak memory so far', `${rig.mebibytes('VmHWM').toFixed(0)} MiB`);
  const last = bundles.toSorted().at(-1)!;
  await rig.controller.stop();
  await fleet.setAvailable(last, false);
  fleet.writes.clear();
  const [started, fetched] = [performance.now(), fetches()];
  await Promise.all([rig.startController(), fleet.until(last, BROKEN)]);
  const seconds = (performance.now() - started) / 1000;
  await settle(rig);
  const others = [...fleet.writes.keys()].filter((name) => name !== last).length;
  report(
    'restart until every verdict is current',
    `${seconds.toFixed(1)} s, ${others} unchanged bundles written, ${fetches() - fetched} fetches`,
  );
  report('peak memory after a restart', `${rig.mebibytes('VmHWM').toFixed(0)} MiB`);
  await fleet.flip([last], true);
}

async function clutter({ rig }: Bench) {
  await inParallel(
    names('unrelated', 400),
    (name) => {
      const value = randomBytes(512 * 1024);
      return Number(name.split('-')[1]) % 2
        ? rig.fleet.post(`/api/v1/namespaces/${NAMESPACE}/secrets`, {
            metadata: { name },
            data: { value: value.toString('base64') },
          })
        : rig.fleet.post(
            `/api/v1/namespaces/${NAMESPACE}/configmaps`,
            configMap(name, { value: value.toString('hex', 0, 256 * 1024) }),
          );
    },
    2,
  );
  const running = rig.mebibytes('VmHWM');
  await rig.controller.stop();
  await rig.startController();
  await settle(rig);
  report(
    'with 200 MiB of unrelated data',
    `${running.toFixed(0)} MiB as it arrives, ${rig.mebibytes('VmHWM').toFixed(0)} MiB after a restart`,
  );
}

async function largeBundle({ rig }: Bench) {
  const objects = [deployment('large'), ...names('large', 2999).map((name) => configMap(name))];
  await rig.fleet.install('large', specOf('large', { type: 'inline', inline: { objects } }));
  await settle(rig);
  const [evaluations, cpu] = [await rig.metric('bundle_health_evaluations_total'), rig.cpuSeconds()];
  const times: number[] = [];
  for (let i = 0; i < 20; i++) {
    times.push(await rig.fleet.flip(['large'], i % 2 === 1));
    await rig.fleet.quiet(300);
  }
  const spent = (rig.cpuSeconds() - cpu) * 50;
  const evaluated = ((await rig.metric('bundle_health_evaluations_total')) - evaluations) / 20;
  report(
    'one change in a bundle of 3,000, median',
    `${quantile(times, 0.5).toFixed(0)} ms, ${evaluated} evaluations, ${spent.toFixed(0)} ms of CPU`,
  );
  await rig.fleet.remove('large');
}

/** Ten minutes of bundles that are installed, break, recover and are deleted, each under a new name. */
async function churn({ rig, bundles }: Bench) {
  const { fleet } = rig;
  let count = 0;
  for (let minute = 1; minute <= 10; minute++) {
    const [end, heap] = [performance.now() + 60_000, [] as number[]];
    while (performance.now() < end) {
      await inParallel(names(`churn-${count}`, 10), async (name) => {
        const both = [name, bundles[count++ % bundles.length]!];
        await fleet.install(name);
        await fleet.flip(both, false);
        await fleet.flip(both, true);
        await fleet.remove(name);
      });
      heap.push(await rig.metric('nodejs_heap_size_used_bytes'));
    }
    report(
      `churn, minute ${minute}`,
      `${count} bundles, ${rig.mebibytes('VmRSS').toFixed(0)} MiB resident, least heap ${(Math.min(...heap) / 2 ** 20).toFixed(0)} MiB`,
    );
  }
}

export const MEASUREMENTS = {
  latency,
  storm,
  idle,
  installs: duringInstalls,
  restart,
  clutter,
  large: largeBundle,
  churn,
};
