import type { BundleDeployment } from '../../src/api/types.js';
import { metricsEndpoint } from '../../src/manager/metrics/endpoint.js';
import { Metrics } from '../../src/manager/metrics/metrics.js';
import { serve, silent } from './manager.js';

export function brokenBundle(name: string, object = 'web'): BundleDeployment {
  const ref = { apiVersion: 'apps/v1', kind: 'Deployment', namespace: 'shop', name: object };
  const finding = { verdict: 'Broken' as const, message: '', since: '' };
  const condition = { type: 'Installed', status: 'False' as const, reason: 'InstallationBroken' };
  return {
    apiVersion: 'core.rukpak.io/v1alpha2',
    kind: 'BundleDeployment',
    metadata: { name, labels: { 'example.com/team': 'web', tier: 'gold' } },
    spec: {},
    status: {
      namespace: 'shop',
      conditions: [{ ...condition, message: '', lastTransitionTime: '' }],
      health: {
        state: 'Broken',
        objects: '6/7',
        rootCause: { reason: 'CrashLoop', kind: 'Deployment', namespace: 'shop', name: object },
        counts: { Broken: 1, Healthy: 6 },
        findings: [{ ...finding, object: ref }, { ...finding, object: ref, probe: 'again' }, finding],
      },
    },
  };
}

/** The metrics endpoint over a state that the test may change. */
export async function serveMetrics(bundles: BundleDeployment[]) {
  const metrics = new Metrics(['example.com.team', 'example.com/team', 'env']);
  const state = { bundles, leading: true, watches: [{ kind: 'Deployment.apps', watches: 1, objects: 3 }] };
  const gauges = {
    bundles: () => state.bundles,
    queues: () => ({ health: { depth: 2, timers: 1 } }),
    watches: () => state.watches,
  };
  metrics.reconciled('health', 'success', 0.002);
  metrics.dequeued('health', 0.001);
  metrics.watchFailed('Pod');
  metrics.exchanged({ method: 'PATCH', code: 200, seconds: 0.003 });
  metrics.exchanged({ method: 'GET', seconds: 15 });
  const render = () => metrics.render(gauges, { isLeader: () => state.leading });
  const url = `${await serve(metricsEndpoint(render, silent))}/metrics`;
  return { metrics, state, render, url, scrape: async () => (await (await fetch(url)).text()).split('\n') };
}
