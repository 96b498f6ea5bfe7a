import { beforeAll, onTestFinished } from 'vitest';
import { Admin } from './admin.js';
import { useCluster } from './cluster.js';
import { startController } from './controller.js';
import type { Call } from './proxy-call.js';
import { FaultProxy, type Fault } from './proxy.js';

/** An API server for one file, which the test reaches directly and its controllers through a proxy. */
export function useProxiedCluster() {
  const cluster = useCluster({ controlPlaneOnly: true });
  const proxy = new FaultProxy(cluster);
  beforeAll(() => proxy.listen());
  return {
    cluster,
    proxy,
    admin: new Admin(cluster),
    start: (...args: string[]) => startController(cluster, { kubeconfig: proxy.kubeconfig, args }),
    /** A fault that lasts until it is lifted or the test ends. */
    inject(this: void, when: (call: Call) => unknown, fault: Fault) {
      const injection = proxy.inject(when, fault);
      onTestFinished(() => injection.lift());
      return injection;
    },
  };
}
