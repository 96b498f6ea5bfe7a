import { beforeAll, describe, expect, test, vi } from 'vitest';
import type { BundleStatus } from '../../src/api/types.js';
import { inlineBundle, verdictIs } from '../support/bundles.js';
import { eventCount, healthMessage, restartsIn, verdictsSinceBroken } from '../support/incidents.js';
import { switchedBundle } from '../support/operations.js';
import { useRealCluster } from './cluster.js';
import { killPod, leaderPod, restartController } from './controller.js';
import { container, IDLE, workload, type WorkloadKind } from './workloads.js';

// Only this file may restart the controller. Its tests run in order, and each goes on where the last one ended.
const cluster = useRealCluster();

describe('a crash loop that is Ready between crashes', () => {
  const loops = (['Deployment', 'StatefulSet', 'DaemonSet'] as WorkloadKind[]).map((kind) => ({
    kind,
    name: `looping-${kind.toLowerCase()}`,
    statuses: [] as BundleStatus[],
  }));
  const install = (script: string) =>
    cluster.apply(
      loops.map(({ name, kind }) =>
        inlineBundle(name, [workload(kind, { containers: [container(script)] })]),
      ),
    );
  const untilRestarts = async (count: number) => {
    const reached = (name: string) => async () => (await restartsIn(cluster, name)) >= count;
    for (const { name } of loops) await vi.waitUntil(reached(name), { timeout: 300_000, interval: 500 });
  };

  beforeAll(async () => {
    for (const loop of loops) loop.statuses = await cluster.record(loop.name);
    await install('sleep 12; exit 9');
    await untilRestarts(2);
  });

  test.for(loops)('breaks a $kind, and the message gives the last exit', async ({ name }) => {
    await cluster.until(name, verdictIs('Broken', 'exit code 9'));
    await expect.poll(() => eventCount(cluster, name, 'InstallationBroken')).toBeGreaterThan(0);
  });

  describe('after a restart of the controller and further crashes', () => {
    beforeAll(async () => {
      await restartController(cluster);
      await untilRestarts(4);
    });

    test.for(loops)('is still the one incident of the $kind, with a growing restart count', async (loop) => {
      const { name, statuses } = loop;
      await expect
        .poll(() => healthMessage(statuses.at(-1)), { timeout: 60_000 })
        .toMatch(/after [4-9] restarts/);
      expect(verdictsSinceBroken(statuses)).toEqual(['Broken']);
      expect(await eventCount(cluster, name, 'InstallationBroken')).toBe(1);
      expect(await eventCount(cluster, name, 'InstallationRecovered')).toBe(0);
    });
  });

  describe('with a fixed template', () => {
    beforeAll(() => install(IDLE).then(() => undefined));

    test.for(loops)(
      'ends for the $kind as soon as the new pod is available',
      async ({ name, kind, statuses }) => {
        await expect.poll(() => restartsIn(cluster, name)).toBe(0);
        await cluster.kubectl('rollout', 'status', `${kind}/app`, '-n', name, '--timeout=120s');
        // Shorter than any wait for the new pod to outlast the old one's runs.
        await cluster.until(name, verdictIs('Healthy'), 15_000);
        await expect.poll(() => verdictsSinceBroken(statuses)).toEqual(['Broken', 'Healthy']);
        await expect.poll(() => eventCount(cluster, name, 'InstallationRecovered')).toBe(1);
      },
    );
  });
});

test("when the leader's pod is killed, another takes over and judges", async () => {
  const switchTo = await switchedBundle(cluster, 'handover');
  await switchTo('Healthy');
  const leader = await leaderPod(cluster);

  await killPod(cluster, leader);
  await switchTo('Broken');
  expect(await leaderPod(cluster)).toMatch(/^bundle-health-/);
  expect(await leaderPod(cluster)).not.toBe(leader);
});
