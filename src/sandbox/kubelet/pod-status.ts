import type * as k8s from '@kubernetes/client-node';
import type { KubeObject } from '../../api/object.js';
import type { Obstacles } from './references.js';

/** client-node declares its models as classes, but these are plain JSON. */
type Plain<T> = { [K in keyof T]: T[K] };
type ContainerStatus = Plain<k8s.V1ContainerStatus>;
type PodCondition = Plain<k8s.V1PodCondition>;
type PodStatus = Omit<k8s.V1PodStatus, 'conditions'> & { conditions?: PodCondition[] };

export interface Pod extends KubeObject {
  spec: k8s.V1PodSpec;
  status?: PodStatus;
}

const CRASH_LOOP_RESTARTS = 3;

const FAILURES = [
  { word: /crash/, exitCode: 1, reason: 'Error' },
  // Not the middle of a word, as in "zoom".
  { word: /(?<![a-z])oom/, exitCode: 137, reason: 'OOMKilled' },
];

function statusOf({ name, image = '' }: k8s.V1Container, rest: Partial<ContainerStatus>): ContainerStatus {
  return { name, image, imageID: '', ready: false, started: false, restartCount: 0, ...rest };
}

function waiting(container: k8s.V1Container, reason: string, message?: string): ContainerStatus {
  return statusOf(container, { state: { waiting: { reason, message } } });
}

/** No program runs: a word in the name of the image decides what becomes of a container. */
function run(
  pod: Pod,
  container: k8s.V1Container,
  ends: boolean,
  obstacles: Obstacles,
  now: Date,
): ContainerStatus {
  const { name, image = '' } = container;
  if (image.includes('missing')) {
    return waiting(container, 'ImagePullBackOff', `Back-off pulling image "${image}"`);
  }
  const configError = obstacles.configErrors.get(name);
  if (configError) return waiting(container, 'CreateContainerConfigError', configError);

  const failure = FAILURES.find(({ word }) => word.test(image));
  const { exitCode, reason } = failure ?? { exitCode: 0, reason: 'Completed' };
  const ended = { terminated: { exitCode, reason, startedAt: now, finishedAt: now } };
  if (failure && (container.restartPolicy ?? pod.spec.restartPolicy) !== 'Never') {
    const { name: podName, namespace, uid } = pod.metadata;
    const message = `back-off 40s restarting failed container=${name} pod=${podName}_${namespace}(${uid})`;
    return {
      ...waiting(container, 'CrashLoopBackOff', message),
      lastState: ended,
      restartCount: CRASH_LOOP_RESTARTS,
    };
  }
  if (failure || (ends && !/forever|unready/.test(image))) return statusOf(container, { state: ended });
  return statusOf(container, {
    state: { running: { startedAt: now } },
    started: true,
    ready: !image.includes('unready'),
  });
}

/** Init containers run in turn, each once the one before has completed or, being a sidecar, has started. */
function initialize(
  pod: Pod,
  obstacles: Obstacles,
  now: Date,
): { statuses: ContainerStatus[]; pending: string[] } {
  const pending: string[] = [];
  const statuses = (pod.spec.initContainers ?? []).map((container) => {
    const isSidecar = container.restartPolicy === 'Always';
    const status =
      obstacles.creating || pending.length > 0
        ? waiting(container, 'PodInitializing')
        : run(pod, container, !isSidecar, obstacles, now);
    const done = isSidecar ? status.started === true : status.state?.terminated?.exitCode === 0;
    if (!done) pending.push(container.name);
    return isSidecar ? status : { ...status, ready: done };
  });
  return { statuses, pending };
}

function phaseOf(init: ContainerStatus[], main: ContainerStatus[]): string {
  const failed = ({ state }: ContainerStatus): boolean => Boolean(state?.terminated?.exitCode);
  if (init.some(failed)) return 'Failed';
  if (main.some(({ state, lastState }) => state?.waiting && !lastState)) return 'Pending';
  if (!main.every(({ state }) => state?.terminated)) return 'Running';
  return main.some(failed) ? 'Failed' : 'Succeeded';
}

type Complaint = Pick<PodCondition, 'reason' | 'message'>;

function readinessComplaint(phase: string, statuses: ContainerStatus[]): Complaint | undefined {
  if (phase === 'Succeeded') return { reason: 'PodCompleted' };
  if (phase === 'Failed') return { reason: 'PodFailed' };
  const unready = statuses.filter(({ ready }) => !ready).map(({ name }) => name);
  if (unready.length === 0) return undefined;
  return { reason: 'ContainersNotReady', message: `containers with unready status: [${unready.join(' ')}]` };
}

/** The status that a real kubelet would settle on for this pod. */
export function podStatus(pod: Pod, obstacles: Obstacles, podIP: string, now: Date): PodStatus {
  const { statuses: initContainerStatuses, pending } = initialize(pod, obstacles, now);
  const containerStatuses = pod.spec.containers.map((container) => {
    if (pending.length > 0) return waiting(container, 'PodInitializing');
    if (obstacles.creating) return waiting(container, 'ContainerCreating');
    return run(pod, container, pod.spec.restartPolicy !== 'Always', obstacles, now);
  });
  const phase = phaseOf(initContainerStatuses, containerStatuses);
  const unready = readinessComplaint(phase, containerStatuses);
  const uninitialized = {
    reason: 'ContainersNotInitialized',
    message: `containers with incomplete status: [${pending.join(' ')}]`,
  };
  const before = pod.status?.conditions ?? [];
  const condition = (type: string, complaint?: Complaint): PodCondition => {
    const status = complaint ? 'False' : 'True';
    const same = before.find((old) => old.type === type && old.status === status);
    return { type, status, ...complaint, lastTransitionTime: same?.lastTransitionTime ?? now };
  };
  const own = [
    condition('PodReadyToStartContainers', obstacles.creating ? {} : undefined),
    condition('Initialized', pending.length > 0 ? uninitialized : undefined),
    condition('Ready', unready),
    condition('ContainersReady', unready),
    condition('PodScheduled'),
  ];
  return {
    ...pod.status,
    phase,
    conditions: [...before.filter(({ type }) => !own.some((ours) => ours.type === type)), ...own],
    startTime: pod.status?.startTime ?? now,
    ...(!obstacles.creating && { podIP, podIPs: [{ ip: podIP }] }),
    initContainerStatuses,
    containerStatuses,
  };
}

/** The status of a pod whose containers were stopped because it is being deleted. */
export function killedStatus({ spec, status }: Pod, now: Date): PodStatus {
  const state = { terminated: { exitCode: 143, reason: 'Error', finishedAt: now } };
  return {
    ...unreadyStatus(status, now),
    phase: 'Failed',
    containerStatuses: spec.containers.map((container) => statusOf(container, { state })),
  };
}

/** Only the Ready condition changes, as when a pod's node stops reporting. */
export function unreadyStatus(status: PodStatus | undefined, now: Date): PodStatus {
  const conditions = status?.conditions?.map((condition) =>
    condition.type === 'Ready' && condition.status === 'True'
      ? { ...condition, status: 'False', lastTransitionTime: now }
      : condition,
  );
  return { ...status, conditions };
}
