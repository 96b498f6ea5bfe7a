import { field, recordsAt, stringAt } from '../../api/json.js';
import type { KubeObject } from '../../api/object.js';
import { printable } from '../../api/text.js';

export const READY = 'Ready';
export const COMPLETED = 'Completed';

/** One word for a pod, in the terms of `kubectl get pods`. It is Kubernetes' account, and no verdict. */
export function stateOfPod({ metadata, status }: KubeObject): string {
  if (metadata.deletionTimestamp) return 'Terminating';
  const phase = stringAt(status, 'phase');
  if (phase === 'Succeeded') return COMPLETED;
  const condition = (type: string): unknown =>
    recordsAt(status, 'conditions').find((each) => each.type === type);
  if (field(condition('Ready'), 'status') === 'True') return READY;
  const containers = [
    ...recordsAt(status, 'initContainerStatuses'),
    ...recordsAt(status, 'containerStatuses'),
  ];
  const reason = [
    stringAt(status, 'reason'),
    stringAt(condition('PodScheduled'), 'reason'),
    ...containers.map(
      ({ state }) => stringAt(state, 'waiting', 'reason') ?? stringAt(state, 'terminated', 'reason'),
    ),
  ].find((each) => each && each !== COMPLETED);
  return printable(reason ?? (phase === 'Running' ? 'Not ready' : (phase ?? 'Pending')));
}
