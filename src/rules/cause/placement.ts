import { recordsAt, stringAt } from '../../api/json.js';
import type { KubeObject } from '../../api/object.js';
import { conditionIf, findCondition } from '../conditions.js';
import type { Context } from '../result.js';
import type { Cause } from './cause.js';

/** A pod on a dead node keeps the container states that its kubelet last reported, so ask this first. */
export function nodeCause(pod: KubeObject, context: Context): Cause | undefined {
  const name = stringAt(pod.spec, 'nodeName');
  const nodes = name ? context.find({ group: '', version: 'v1', kind: 'Node', name }) : undefined;
  if (!nodes) return undefined;
  const [node] = nodes;
  if (!node && context.complete) {
    return { kind: 'node', text: `on node ${name}, which is gone`, shared: 'on nodes that are gone' };
  }
  const ready = findCondition(node?.status, 'Ready');
  if (!ready || ready.status === 'True') return undefined;
  return {
    kind: 'node',
    text: `on node ${name}, which is not ready (${ready.reason || 'NotReady'})`,
    shared: 'on nodes that are not ready',
  };
}

export function schedulingCause(pod: KubeObject): Cause | undefined {
  const condition = conditionIf(pod.status, 'PodScheduled', 'False');
  if (!condition) return undefined;
  // The scheduler goes on to say, at length, that preemption would not help either.
  const words = condition.message.replace(/ (no new claims to deallocate, )?preemption: .*/s, '');
  const shared = [condition.reason || 'not scheduled', words].filter(Boolean).join(': ');
  // It does not say which claim is unbound.
  const claims = recordsAt(pod.spec, 'volumes')
    .flatMap((volume) => stringAt(volume, 'persistentVolumeClaim', 'claimName') ?? [])
    .sort();
  const unbound = words.includes('unbound') && claims.length > 0;
  return { kind: 'scheduling', shared, text: unbound ? `${shared} (claims: ${claims.join(', ')})` : shared };
}
