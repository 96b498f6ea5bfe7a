import { bundleDeployment } from './bundles.js';
import { deployment, podTemplate } from './deployment.js';

/** A Deployment in the namespace `default` that can run on one node only, and a bundle that observes it. */
export function pinnedBundle(name: string, node: string, labels: Record<string, string> = {}) {
  const template = podTemplate(name, 'app:1', { nodeSelector: { 'kubernetes.io/hostname': node } });
  const objects = [{ apiVersion: 'apps/v1', kind: 'Deployment', namespace: 'default', name }];
  return [deployment(name, { template }), bundleDeployment(name, { observe: { objects } }, { labels })];
}

/** What `--notify-url` sent, each as `STATE REASON: BUNDLES`. */
export function notified(bodies: any[]): string[] {
  return bodies.map(({ state, rootCause, bundles }) => `${state} ${rootCause.reason}: ${bundles.join(' ')}`);
}

/** What Alertmanager sent, each as `STATUS ROOT_CAUSE: BUNDLES`. */
export function paged(bodies: any[]): string[] {
  return bodies.map(({ status, groupLabels, alerts }) => {
    const names = alerts.map(({ labels }: any) => labels.name).sort();
    return `${status} ${groupLabels.root_cause}: ${names.join(' ')}`;
  });
}
