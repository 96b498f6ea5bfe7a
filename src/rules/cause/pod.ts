import { recordsAt, stringAt } from '../../api/json.js';
import type { KubeObject } from '../../api/object.js';
import { changedAtOf, conditionIf } from '../conditions.js';
import { latest, phaseOf, timeAt } from '../fields.js';
import type { Context } from '../result.js';
import { summarize, type Cause } from './cause.js';
import { containerCause, readinessCause } from './containers.js';
import { nodeCause, schedulingCause } from './placement.js';
import { volumeCause } from './volumes.js';

export function hasFinished(pod: KubeObject): boolean {
  return phaseOf(pod) === 'Succeeded' || phaseOf(pod) === 'Failed';
}

/** Neither finished nor on its way out. */
export function isActive(pod: KubeObject): boolean {
  return !hasFinished(pod) && !pod.metadata.deletionTimestamp;
}

export function isReady(pod: KubeObject): boolean {
  return conditionIf(pod.status, 'Ready', 'True') !== undefined;
}

/** The latest sign of change in an object and its pods. */
export function changedAtWith(owner: KubeObject, pods: readonly KubeObject[]): number | undefined {
  return latest(
    [owner, ...pods].flatMap((each) => [
      changedAtOf(each),
      timeAt(each.status, 'startTime'),
      timeAt(each.metadata, 'deletionTimestamp'),
    ]),
  );
}

/** The kubelet's own reason, such as `Evicted`, explains the exit codes that follow from it. */
function failureCause(pod: KubeObject): Cause {
  const reason = stringAt(pod.status, 'reason');
  if (!reason) return containerCause(pod) ?? { kind: 'exit', text: 'Failed' };
  const shared = `down: ${reason}`;
  return { kind: 'exit', shared, text: [shared, stringAt(pod.status, 'message')].filter(Boolean).join(': ') };
}

function gateCause(pod: KubeObject): Cause | undefined {
  if (phaseOf(pod) !== 'Running') return undefined;
  const [gate] = recordsAt(pod.spec, 'readinessGates')
    .flatMap((each) => stringAt(each, 'conditionType') ?? [])
    .filter((type) => !conditionIf(pod.status, type, 'True'))
    .sort();
  return gate ? { kind: 'readiness', text: `waiting for readiness gate ${gate}` } : undefined;
}

function startingCause(pod: KubeObject): Cause {
  if (phaseOf(pod) === 'Running') return { kind: 'readiness', text: 'not ready' };
  const [waiting] = recordsAt(pod.status, 'containerStatuses')
    .flatMap((status) => stringAt(status, 'state', 'waiting', 'reason') ?? [])
    .sort();
  return { kind: 'starting', text: waiting ? `starting (${waiting})` : 'Pending' };
}

/** Why a pod is not ready. Nothing for one that is, or that succeeded. */
function diagnose(pod: KubeObject, context: Context): Cause | undefined {
  if (phaseOf(pod) === 'Failed') return failureCause(pod);
  if (hasFinished(pod) || isReady(pod)) return undefined;
  if (!isActive(pod)) return nodeCause(pod, context) ?? { kind: 'starting', text: 'terminating' };
  return (
    schedulingCause(pod) ??
    nodeCause(pod, context) ??
    containerCause(pod) ??
    volumeCause(pod, context) ??
    readinessCause(pod) ??
    gateCause(pod) ??
    startingCause(pod)
  );
}

export function explainPods(pods: readonly KubeObject[], context: Context): string | undefined {
  return summarize(
    pods.flatMap((pod) => {
      const cause = diagnose(pod, context);
      return cause ? { ...cause, pod: pod.metadata.name } : [];
    }),
  );
}
