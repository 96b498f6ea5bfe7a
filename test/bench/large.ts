import { pause } from '../../src/kube/backoff.js';
import { configMap } from '../support/bundles.js';
import { deployment } from '../support/deployment.js';
import { quantile, report, settle, type Bench } from './bench.js';
import { BROKEN, DEPLOYMENTS, inParallel, names, NAMESPACE, specOf, SUCCEEDED } from './fleet.js';

// Bundles of many objects.

export async function largeBundles({ rig }: Bench) {
  for (const size of [300, 3000]) {
    const name = `large-${size}`;
    const objects = [deployment(name), ...names(name, size - 1).map((each) => configMap(each))];
    await rig.fleet.install(name, specOf(name, { type: 'inline', inline: { objects } }));
    await settle(rig);
    const cpu = rig.cpuSeconds();
    const [times, bytes] = [[] as number[], [] as number[]];
    for (let i = 0; i < 10; i++) {
      const patched = await rig.patchesFromNow();
      times.push(await rig.fleet.flip([name], false));
      await rig.fleet.quiet(300);
      bytes.push((await patched()).bytes);
      await rig.fleet.flip([name], true);
      await rig.fleet.quiet(300);
    }
    const spent = (rig.cpuSeconds() - cpu) * 50;
    const inventory = JSON.stringify((await rig.fleet.get(name)).status!.inventory).length;
    report(
      `one failure in a bundle of ${size}, median`,
      `${quantile(times, 0.5).toFixed(0)} ms, ${spent.toFixed(0)} ms of CPU`,
    );
    report(
      '  the request that raises the alarm',
      `at most ${Math.max(...bytes)} bytes; the inventory has ${inventory}`,
    );
    await rig.fleet.remove(name);
  }
}

/** 200 bundles select the same 200 Deployments. While they all turn Broken, other bundles fail one after another. */
export async function sharedObjects({ rig, bundles }: Bench) {
  const { fleet } = rig;
  const [shared, sharers] = [names('shared', 200), names('sharer', 200)];
  const labels = { shared: 'yes' };
  await inParallel(shared, async (name) => {
    await fleet.post(DEPLOYMENTS, { ...deployment(name), metadata: { name, labels } });
    await fleet.setAvailable(name, true);
  });
  const selector = { namespace: NAMESPACE, kinds: [{ kind: 'Deployment' }], matchLabels: labels };
  await inParallel(sharers, async (name) => {
    await fleet.create(name, { observe: { selector } });
    await fleet.until(name, SUCCEEDED);
  });

  let next = 0;
  const times = { rest: [] as number[], first: [] as number[], later: [] as number[], all: [] as number[] };
  const failAnother = async () => {
    const name = bundles[next++ % bundles.length]!;
    const time = await fleet.flip([name], false);
    await fleet.flip([name], true);
    await pause(60);
    return time;
  };
  for (const name of shared.slice(0, 3)) {
    await settle(rig);
    for (let i = 0; i < 10; i++) times.rest.push(await failAnother());
    const [started, done] = [performance.now(), times.all.length];
    const broken = Promise.all(sharers.map((each) => fleet.until(each, BROKEN)));
    void broken.then(() => times.all.push(performance.now() - started));
    await fleet.setAvailable(name, false);
    times.first.push(await failAnother());
    while (times.all.length === done) times.later.push(await failAnother());
    await fleet.setAvailable(name, true);
    await Promise.all(sharers.map((each) => fleet.until(each, SUCCEEDED)));
  }
  const rest = quantile(times.rest, 0.5);
  const against = (values: number[], q: number) =>
    `${quantile(values, q).toFixed(0)} ms, at rest ${rest.toFixed(0)} ms: ${(quantile(values, q) / rest).toFixed(1)}x (n=${values.length})`;
  report('200 share 200 objects: until all are Broken', `${(quantile(times.all, 0.5) / 1000).toFixed(1)} s`);
  report('  an unrelated alarm right behind, median', against(times.first, 0.5));
  report('  later ones meanwhile, median', against(times.later, 0.5));
  report('  the slowest of them all', against([...times.first, ...times.later], 1));
  await inParallel(sharers, (name) => fleet.remove(name));
}
