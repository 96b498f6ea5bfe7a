import { randomBytes } from 'node:crypto';
import { pause } from '../../src/kube/backoff.js';
import { configMap } from '../support/bundles.js';
import { busy, report, settle, type Bench } from './bench.js';
import { BROKEN, inParallel, names, NAMESPACE, specOf } from './fleet.js';
import type { Rig } from './rig.js';

// What the controller takes: requests, CPU, memory, and time to start.

export async function idle({ rig }: Bench) {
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

/** Resolves to when the controller last made a request or took over a fifth of a core, once 3 s have passed since. */
async function untilIdle(rig: Rig): Promise<number> {
  let active = performance.now();
  while (performance.now() - active < 3000) {
    const [requests, cpu] = [rig.requestsFromNow(), rig.cpuSeconds()];
    await pause(250);
    if (busy(requests()).length > 0 || rig.cpuSeconds() - cpu > 0.05) active = performance.now();
  }
  return active;
}

export async function restart({ rig, bundles, fetches }: Bench) {
  const { fleet } = rig;
  report('peak memory so far', `${rig.mebibytes('VmHWM').toFixed(0)} MiB`);
  const last = bundles.toSorted().at(-1)!;
  await rig.controller.stop();
  await fleet.setAvailable(last, false);
  fleet.writes.clear();
  const [started, fetched] = [performance.now(), fetches()];
  const [, alarmed] = await Promise.all([rig.startController(), fleet.until(last, BROKEN)]);
  const seconds = ((await untilIdle(rig)) - started) / 1000;
  const others = [...fleet.writes.keys()].filter((name) => name !== last).length;
  report(
    'restart until every verdict is current',
    `${seconds.toFixed(1)} s (the last bundle's alarm: ${((alarmed - started) / 1000).toFixed(1)} s), ${others} unchanged bundles written, ${fetches() - fetched} fetches`,
  );
  report('peak memory after a restart', `${rig.mebibytes('VmHWM').toFixed(0)} MiB`);
  report('live heap', `${(await rig.liveHeapMebibytes()).toFixed(0)} MiB`);
  await fleet.flip([last], true);
}

export async function clutter({ rig }: Bench) {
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

/**
 * Bundles are installed, break, are explained, recover and are deleted, each with a new name and a probe of its own.
 * Bundles that stay break and recover beside them.
 */
export async function churn({ rig, bundles, sourceOf, minutes }: Bench) {
  const { fleet } = rig;
  let count = 0;
  const live = async (name: string) => {
    const both = [name, bundles[count++ % bundles.length]!];
    await fleet.install(name, specOf(name, sourceOf(name), name));
    await fleet.strandPod(name);
    await fleet.flip(both, false);
    await fleet.untilExplained(name);
    await fleet.flip(both, true);
    await fleet.remove(name);
  };
  for (let minute = 1; minute <= minutes; minute++) {
    const end = performance.now() + 60_000;
    while (performance.now() < end) await inParallel(names(`churn-${count}`, 10), live);
    const resident = rig.mebibytes('VmRSS').toFixed(0);
    await settle(rig);
    const heap = (await rig.liveHeapMebibytes()).toFixed(1);
    report(`churn, minute ${minute}`, `${count} bundles, ${resident} MiB resident, ${heap} MiB of live heap`);
  }
}
