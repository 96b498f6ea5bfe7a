import { field, numberAt, recordsAt, stringAt } from '../../api/json.js';
import type { KubeObject } from '../../api/object.js';
import { compareText } from '../../api/text.js';
import { findCondition } from '../conditions.js';
import { timeAt } from '../fields.js';
import type { Cause } from './cause.js';

const CRASH_LOOP_RESTARTS = 3;
/** The kubelet forgets a container's crashes once it has run for this long. */
const BACK_OFF_RESET_MS = 600_000;

/** The kubelet alternates between these for as long as a pull fails, so a cause names both. */
const PULL_RETRIES = ['ErrImagePull', 'ImagePullBackOff'];
const PULL_FAILURES = new Set([
  ...PULL_RETRIES,
  'ErrImageNeverPull',
  'ImageInspectError',
  'InvalidImageName',
  'RegistryUnavailable',
  'SignatureValidationFailed',
]);
const ORDINARY_WAITS = new Set(['', 'ContainerCreating', 'PodInitializing']);

interface Container {
  /** `container main` or `init container setup`. */
  label: string;
  image: string;
  /** Why it is waiting; empty if it is not. */
  waiting: string;
  status: Record<string, unknown>;
}

function containersIn(pod: KubeObject, list: 'container' | 'initContainer'): Container[] {
  const specs = recordsAt(pod.spec, `${list}s`);
  return recordsAt(pod.status, `${list}Statuses`)
    .map((status) => {
      const name = stringAt(status, 'name') ?? '';
      const spec = specs.find((each) => each.name === name);
      return {
        label: `${list === 'container' ? 'container' : 'init container'} ${name}`,
        image: stringAt(spec, 'image') ?? stringAt(status, 'image') ?? '',
        waiting: stringAt(status, 'state', 'waiting', 'reason') ?? '',
        status,
      };
    })
    .sort((a, b) => compareText(a.label, b.label));
}

function unreadyContainers(pod: KubeObject): Container[] {
  return [...containersIn(pod, 'initContainer'), ...containersIn(pod, 'container')].filter(
    ({ status }) => status.ready !== true,
  );
}

function exitedWithError({ status }: Container): boolean {
  return (numberAt(status, 'state', 'terminated', 'exitCode') ?? 0) !== 0;
}

function wasShortLived(run: unknown): boolean {
  const lasted = (timeAt(run, 'finishedAt') ?? 0) - (timeAt(run, 'startedAt') ?? Infinity);
  return run !== undefined && lasted < BACK_OFF_RESET_MS;
}

/** Down between two attempts. Restarts add up over a pod's life, so their count alone proves nothing. */
function isBackingOff(container: Container): boolean {
  const { waiting, status } = container;
  return (
    waiting === 'CrashLoopBackOff' ||
    (exitedWithError(container) &&
      wasShortLived(field(status, 'state', 'terminated')) &&
      wasShortLived(field(status, 'lastState', 'terminated')))
  );
}

/** Up for another attempt, and not ready at any time since the last one. */
function isRetrying({ status }: Container, pod: KubeObject): boolean {
  const startedAt = timeAt(status, 'state', 'running', 'startedAt') ?? -Infinity;
  const unreadySince = findCondition(pod.status, 'Ready')?.changedAt ?? Infinity;
  return unreadySince <= startedAt && wasShortLived(field(status, 'lastState', 'terminated'));
}

/** Whether a container, init containers included, crash-loops or cannot pull its image. */
export function isFailing(pod: KubeObject): boolean {
  return unreadyContainers(pod).some(
    (container) =>
      PULL_FAILURES.has(container.waiting) ||
      (isBackingOff(container) && (numberAt(container.status, 'restartCount') ?? 0) >= CRASH_LOOP_RESTARTS),
  );
}

/** The termination message is left out: it is the program's own output, which may hold anything. */
function describeExit({ label, status }: Container): string {
  const run = field(status, 'state', 'terminated') ?? field(status, 'lastState', 'terminated');
  const code = numberAt(run, 'exitCode');
  const reason = stringAt(run, 'reason');
  if (code === undefined) return `${label} keeps stopping`;
  if (reason === 'OOMKilled') return `${label} ran out of memory (OOMKilled, exit code ${code})`;
  return `${label} ended with exit code ${code}${reason ? ` (${reason})` : ''}`;
}

function causeOf(container: Container, pod: KubeObject): Cause | undefined {
  const { label, image, waiting, status } = container;
  if (PULL_FAILURES.has(waiting)) {
    const reason = PULL_RETRIES.includes(waiting) ? PULL_RETRIES.join('/') : waiting;
    return { kind: 'image', text: `unable to pull image ${image} (${reason})` };
  }
  if (isBackingOff(container) || isRetrying(container, pod)) {
    return { kind: 'crash', text: `in CrashLoopBackOff: ${describeExit(container)}` };
  }
  if (exitedWithError(container)) return { kind: 'exit', text: `down: ${describeExit(container)}` };
  if (ORDINARY_WAITS.has(waiting)) return undefined;
  // This one names the missing ConfigMap, Secret or key. A runtime's errors may quote the environment.
  const message = waiting === 'CreateContainerConfigError' && stringAt(status, 'state', 'waiting', 'message');
  const detail = message ? message.replace(/ \(pod: .*/s, '') : `${label} cannot start`;
  return { kind: 'config', text: `in ${waiting}: ${detail}` };
}

/** What is wrong with the first container that has something wrong with it. */
export function containerCause(pod: KubeObject): Cause | undefined {
  return unreadyContainers(pod)
    .map((container) => causeOf(container, pod))
    .find(Boolean);
}

/** A container that runs but is not ready. */
export function readinessCause(pod: KubeObject): Cause | undefined {
  const running = containersIn(pod, 'container').find(
    ({ status }) => status.ready !== true && field(status, 'state', 'running'),
  );
  if (!running) return undefined;
  const probe = running.status.started === false ? 'startup' : 'readiness';
  return { kind: 'readiness', text: `not ready: ${running.label} does not pass its ${probe} probe` };
}
