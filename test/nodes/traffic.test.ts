import { test } from 'vitest';
import { inlineBundle, verdictIs, verdictsIn } from '../support/bundles.js';
import { ingress, service } from '../support/traffic.js';
import { useRealCluster } from './cluster.js';
import { webServer } from './workloads.js';

const cluster = useRealCluster();

test.concurrent(
  'a Service that selects nothing is Impaired until its selector is right',
  async ({ expect }) => {
    const statuses = await cluster.record('mistyped');
    await cluster.apply(inlineBundle('mistyped', [webServer(), service('front', 'ap')]));
    await cluster.until('mistyped', verdictIs('Impaired', 'Service mistyped/front'), 200_000);

    await cluster.apply(inlineBundle('mistyped', [webServer(), service('front', 'app')]));
    await cluster.until('mistyped', verdictIs('Healthy'));
    expect(verdictsIn(statuses)).not.toContain('Broken');
  },
);

test.concurrent('an Ingress whose backend does not exist is Broken', async () => {
  await cluster.apply(
    inlineBundle('unrouted', [webServer(), service('front', 'app'), ingress('shop', 'checkout')]),
  );
  await cluster.until('unrouted', verdictIs('Broken', 'checkout'), 200_000);
});
