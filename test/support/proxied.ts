import { beforeAll, expect, onTestFinished } from 'vitest';
import { Admin } from './admin.js';
import { inlineBundle } from './bundles.js';
import { useCluster } from './cluster.js';
import { startController } from './controller.js';
import { succeeded } from './installing.js';
import type { Call } from './proxy-call.js';
import { FaultProxy, type Fault } from './proxy.js';

/** An API server for one file, which the test reaches directly and its controllers through a proxy. */
export function useProxiedCluster() {
  const cluster = useCluster({ controlPlaneOnly: true });
  const proxy = new FaultProxy(cluster);
  beforeAll(() => proxy.listen());
  const admin = new Admin(cluster);
  const start = (...args: string[]) => startController(cluster, { kubeconfig: proxy.kubeconfig, args });

  /** A leader that reaches the API server directly, and a warm standby behind the proxy. Gives the hand-over. */
  async function startPair() {
    const leader = await startController(cluster, { args: ['--leader-elect'] });
    await expect.poll(() => leader.logs()).toContain('became the leader');
    const standby = await start('--leader-elect');
    await standby.ready();
    onTestFinished(async () => {
      await standby.stop();
    });
    return async () => {
      await leader.stop();
      await expect.poll(() => standby.logs()).toContain('became the leader');
    };
  }

  async function install(name: string, objects: object[], spec?: object) {
    await admin.apply(inlineBundle(name, objects, spec));
    return cluster.until(name, succeeded);
  }

  /** A fault that lasts until it is lifted or the test ends. */
  function inject(when: (call: Call) => unknown, fault: Fault) {
    const injection = proxy.inject(when, fault);
    onTestFinished(() => injection.lift());
    return injection;
  }

  return { cluster, proxy, admin, start, startPair, install, inject };
}
