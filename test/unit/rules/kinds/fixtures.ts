import { matchesLabels } from '../../../../src/api/labels.js';
import { groupOf } from '../../../../src/api/object.js';
import { builtinRule } from '../../../../src/rules/kinds/index.js';

export const at = (minute: number) => new Date(Date.UTC(2024, 4, 1, 8, minute)).toISOString();

export function make(apiVersion, kind, spec = {}, status = {}, metadata = {}) {
  const defaults = { name: 'cart', namespace: 'shop', generation: 2, creationTimestamp: at(0) };
  return { apiVersion, kind, metadata: { ...defaults, ...metadata }, spec, status };
}

/** Each is written `Type=Status`, with an optional `/Reason`. */
export function conditions(...written: string[]) {
  return {
    conditions: written.map((text) => {
      const [type, status, reason] = text.split(/[=/]/);
      return { type, status, reason };
    }),
  };
}

export const ownedBy = (kind, name = 'cart') => ({ ownerReferences: [{ kind, name, controller: true }] });

export const template = (image = 'cart:2') => ({
  metadata: { labels: { app: 'cart' } },
  spec: { containers: [{ name: 'app', image, resources: { requests: { cpu: '300m', memory: '1Gi' } } }] },
});

export function workload(kind, spec, status, metadata = {}) {
  const labels = { app: 'cart' };
  const selector = kind === 'ReplicationController' ? labels : { matchLabels: labels };
  const apiVersion = { ReplicationController: 'v1', Job: 'batch/v1' }[kind] ?? 'apps/v1';
  const fullSpec = { selector, template: template(), ...spec };
  return make(apiVersion, kind, fullSpec, { observedGeneration: 2, ...status }, metadata);
}

export const exit = (exitCode, reason = 'Error', from = 4, to = 5) => ({
  terminated: { exitCode, reason, startedAt: at(from), finishedAt: at(to) },
});
export const waiting = (reason, message?) => ({ state: { waiting: { reason, message } } });
export const crashing = (restartCount = 3, lastState = exit(2)) => ({
  ...waiting('CrashLoopBackOff', `back-off ${restartCount}0s restarting failed container`),
  restartCount,
  lastState,
});

/** A pod that is not ready, with one container in the given state. */
export function pod(container, { name = 'cart-0', labels, owner, spec, status, metadata }: any = {}) {
  return make(
    'v1',
    'Pod',
    { ...template().spec, ...spec },
    {
      phase: 'Running',
      conditions: [{ type: 'Ready', status: 'False', lastTransitionTime: at(5) }],
      containerStatuses: [{ name: 'app', ready: false, ...container }],
      ...status,
    },
    { name, labels: { app: 'cart', ...labels }, ...owner, ...metadata },
  );
}

export function contextOf(related = [], { complete = true, unreadable = [] } = {}) {
  const asked: string[] = [];
  const find = ({ group, kind, namespace, name, selector }) => {
    asked.push(kind);
    if (unreadable.includes(kind)) return undefined;
    return related.filter(
      ({ apiVersion, kind: own, metadata }) =>
        groupOf(apiVersion) === group &&
        own === kind &&
        (!namespace || metadata.namespace === namespace) &&
        (!name || metadata.name === name) &&
        matchesLabels(selector, metadata.labels),
    );
  };
  return { asked, complete, find, now: () => 0, objects: () => [] };
}

export const judge = (object, related = [], options = {}) => builtinRule(object, contextOf(related, options));

export function lookupsFor(object, related = []) {
  const context = contextOf(related);
  builtinRule(object, context);
  return context.asked;
}
