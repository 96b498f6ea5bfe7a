import { groupOf, matchesQuery } from '../../../../src/api/object.js';
import { describeCauses, groupCauses } from '../../../../src/report/causes.js';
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

/** By default it is a minute after the fixtures' last change, and the object has a clean history. */
export function contextOf(
  related = [],
  { complete = true, unreadable = [], needsPodCheck = false, minute = 6, members = [] } = {},
) {
  const asked: string[] = [];
  const now = Date.parse(at(0)) + minute * 60_000;
  const find = (query) => {
    const { group, kind, namespace, name } = query;
    asked.push(kind);
    if (unreadable.includes(kind)) return undefined;
    return related.filter(
      (object) =>
        groupOf(object.apiVersion) === group &&
        object.kind === kind &&
        (!namespace || object.metadata.namespace === namespace) &&
        (!name || object.metadata.name === name) &&
        matchesQuery(query, object),
    );
  };
  const hasPassed = (time) => time <= now;
  const definitionOf = () => [];
  return {
    asked,
    complete,
    find,
    hasPassed,
    definitionOf,
    now: () => now,
    objects: () => members,
    needsPodCheck: () => needsPodCheck,
  } as any;
}

export const worded = (causes) => causes && describeCauses(groupCauses(causes));

/** The built-in rule's result, with its causes also in words. */
export function judge(object, related = [], options = {}) {
  const result = builtinRule(object, contextOf(related, options));
  return { ...result, cause: worded(result.causes) };
}

export function event(
  reason,
  message,
  { name = 'cart-0', kind = 'Pod', container = 'app', minute = 5 } = {},
) {
  const involvedObject = { kind, name, fieldPath: container && `spec.containers{${container}}` };
  return { ...make('v1', 'Event'), involvedObject, reason, message, lastTimestamp: at(minute) };
}

export function lookupsFor(object, related = []) {
  const context = contextOf(related);
  builtinRule(object, context);
  return [...new Set(context.asked)];
}
