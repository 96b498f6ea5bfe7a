import { BUSYBOX } from './harness/images.js';

/** Shell scripts. Process 1 gets no signal that it does not trap, so those that keep running trap SIGTERM. */
export const IDLE = "trap 'exit 0' TERM; sleep 1d & wait";
/** Answers 200 at /ok on port 8000, and 404 elsewhere. */
export const SERVE =
  "mkdir -p /tmp/www; echo fine >/tmp/www/ok; httpd -p 8000 -h /tmp/www; trap 'exit 143' TERM; sleep 1d & wait";

export function container(script: string, fields: object = {}) {
  return { name: 'main', image: BUSYBOX, command: ['sh', '-c', script], ...fields };
}

export function httpProbe(path: string, fields: object = {}) {
  return { httpGet: { path, port: 8000 }, periodSeconds: 2, timeoutSeconds: 5, ...fields };
}

export type WorkloadKind = 'Deployment' | 'StatefulSet' | 'DaemonSet';

/** A workload named `app`, whose pods have the label `app=app`. */
export function workload(kind: WorkloadKind, pod: object, spec: object = {}) {
  const labels = { app: 'app' };
  const template = { metadata: { labels }, spec: { terminationGracePeriodSeconds: 2, ...pod } };
  // By default a StatefulSet replaces no pod while that pod is not Ready, even with a fixed template.
  const ofKind = kind === 'StatefulSet' ? { podManagementPolicy: 'Parallel' } : {};
  return {
    apiVersion: 'apps/v1',
    kind,
    metadata: { name: 'app' },
    spec: { selector: { matchLabels: labels }, template, ...ofKind, ...spec },
  };
}

/** A Deployment of a web server that is Ready once it answers. */
export function webServer(spec: object = {}, fields: object = {}) {
  const main = container(SERVE, {
    readinessProbe: httpProbe('/ok'),
    ports: [{ containerPort: 8000 }],
    ...fields,
  });
  return workload('Deployment', { containers: [main] }, spec);
}
