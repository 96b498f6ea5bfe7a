import type { V1Node } from '@kubernetes/client-node';
import { matchesLabels } from '../../api/labels.js';
import type { Cause } from '../../api/types.js';
import { conditionIf, findCondition } from '../conditions.js';
import type { Context } from '../result.js';
import type { Pod, Typed } from '../typed.js';
import { fitsIn } from './quota.js';

type Node = Typed<V1Node>;

const NODES = { group: '', version: 'v1', kind: 'Node' };

/** The reason for which a node is not ready, if it is not. */
function outageOf(node: Node | undefined): string | undefined {
  const ready = findCondition(node?.status, 'Ready');
  return ready && ready.status !== 'True' ? ready.reason || 'NotReady' : undefined;
}

/** A pod on a dead node keeps the container states that its kubelet last reported, so ask this first. */
export function nodeCause({ spec }: Pod, context: Context): Cause | undefined {
  const name = spec?.nodeName;
  const nodes = name && context.find<Node>({ ...NODES, name });
  if (!name || !nodes) return undefined;
  const detail = outageOf(nodes[0]);
  const gone = nodes.length === 0 && context.complete;
  return gone || detail
    ? { reason: 'NodeDown', cause: { reason: 'NodeDown', object: { kind: 'Node', name }, detail } }
    : undefined;
}

function causeAmong(
  reason: Cause['reason'],
  kind: string,
  names: string[],
  namespace?: string,
): Cause | undefined {
  const [name, ...others] = names.sort();
  return name === undefined ? undefined : { reason, object: { kind, namespace, name }, others };
}

/** Whether a pod bears the taints that a node has when it is well. Kubernetes adds its own to one that is down or cordoned. */
function toleratesTaints(pod: Pod['spec'], node: Node['spec']): boolean {
  const lasting = (node?.taints ?? []).filter(
    ({ key, effect }) =>
      effect !== 'PreferNoSchedule' && !/^node\.(cloudprovider\.)?kubernetes\.io\//.test(key ?? ''),
  );
  return lasting.every((taint) =>
    pod?.tolerations?.some(
      ({ key, operator, value, effect }) =>
        (!key || key === taint.key) &&
        (!effect || effect === taint.effect) &&
        (operator === 'Exists' || (value ?? '') === (taint.value ?? '')),
    ),
  );
}

/** The scheduler counts the nodes that are down or cordoned, but names none, nor says if they would have done. */
function lostNodesCause({ spec }: Pod, context: Context): Cause | undefined {
  const suitable = (context.find<Node>(NODES) ?? []).filter(
    (node) =>
      matchesLabels({ matchLabels: spec?.nodeSelector }, node.metadata.labels) &&
      toleratesTaints(spec, node.spec) &&
      fitsIn(spec, node.status?.allocatable),
  );
  const namesOf = (nodes: Node[]): string[] => nodes.map(({ metadata }) => metadata.name);
  return (
    causeAmong('NodeDown', 'Node', namesOf(suitable.filter(outageOf))) ??
    causeAmong('NodeCordoned', 'Node', namesOf(suitable.filter((node) => node.spec?.unschedulable)))
  );
}

export function schedulingCause(pod: Pod, context: Context): Cause | undefined {
  const condition = conditionIf(pod.status, 'PodScheduled', 'False');
  if (!condition) return undefined;
  // The scheduler goes on to say, at length, that preemption would not help either.
  const words = condition.message.replace(/ (no new claims to deallocate, )?preemption: .*/s, '');
  const detail = [condition.reason || 'not scheduled', words].filter(Boolean).join(': ');
  if (words.includes('unbound')) {
    // It does not say which claim is unbound.
    const claims = (pod.spec?.volumes ?? []).flatMap(
      (volume) => volume.persistentVolumeClaim?.claimName ?? [],
    );
    const cause = causeAmong('NotReady', 'PersistentVolumeClaim', claims, pod.metadata.namespace);
    return { reason: 'Unschedulable', detail, cause };
  }
  const blamesNodes = /were unschedulable|node\.kubernetes\.io\/|untolerated taint\(s\)/.test(words);
  return { reason: 'Unschedulable', detail, cause: blamesNodes ? lostNodesCause(pod, context) : undefined };
}
