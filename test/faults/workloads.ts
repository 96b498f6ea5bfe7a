import { isDeepStrictEqual } from 'node:util';
import type { KubeObject } from '../../src/api/object.js';
import { ignoreRace, type Admin } from '../support/admin.js';
import { deploymentStatus, podTemplate } from '../support/deployment.js';
import type { Subject } from './subject.js';
import type { Witness } from './witness.js';

export const POD = { apiVersion: 'v1', kind: 'Pod' };

/** Each state of an object is answered once: if the write is refused, there is a later state or none. */
const answered = new WeakSet<KubeObject>();

/** One round of what these clusters lack: the Deployment and Job controllers, the scheduler and the kubelet. */
export async function runWorkloads(
  admin: Admin,
  witness: Witness,
  subjectOf: (object: KubeObject) => Subject | undefined,
): Promise<void> {
  const workloads = [...witness.objects.values()].filter(({ kind }) => ['Deployment', 'Job'].includes(kind));
  const writes = workloads.map(async (object) => {
    const subject = subjectOf(object);
    const isWeb = subject?.partOf(object) === 'web';
    const status = object.kind === 'Job' ? completed() : statusFor(object, isWeb ? subject : undefined);
    if (answered.has(object) || isDeepStrictEqual(summarise(status), summarise(object.status))) return;
    answered.add(object);
    if (isWeb) await runPod(admin, object, subject.down);
    const { resourceVersion } = object.metadata;
    await admin.patch(object, { metadata: { resourceVersion }, status }, '/status').catch(ignoreRace);
  });
  await Promise.all(writes);
}

/**
 * A drained Deployment is Broken only to a controller that remembers it working. One that the controller may
 * never have seen is made to fail outright instead, so that either way there is one true verdict.
 */
function statusFor({ metadata: { uid, generation } }: KubeObject, subject: Subject | undefined) {
  const status = deploymentStatus({ generation, available: subject?.down ? 0 : 1 });
  if (!subject?.down || subject.life?.witnessed.has(uid)) return status;
  const failed = { type: 'Progressing', status: 'False', reason: 'ProgressDeadlineExceeded' };
  return { ...status, conditions: [status.conditions[0], failed] };
}

function completed() {
  const time = new Date().toISOString().replace(/\.\d+/, '');
  const conditions = ['SuccessCriteriaMet', 'Complete'].map((type) => ({ type, status: 'True' }));
  return { succeeded: 1, startTime: time, completionTime: time, conditions };
}

/** Gives a Deployment one pod, which is Ready or cannot be scheduled. */
async function runPod(admin: Admin, { metadata: { name, namespace } }: KubeObject, down: boolean) {
  const owner = { apiVersion: 'apps/v1', kind: 'ReplicaSet', name: `${name}-abc`, uid: name };
  const labels = { app: name, 'pod-template-hash': 'abc' };
  const metadata = { name: `${owner.name}-0`, namespace, labels, ownerReferences: [owner] };
  const pod = await admin.apply({ ...POD, metadata, spec: podTemplate(name).spec });
  const unschedulable = {
    type: 'PodScheduled',
    status: 'False',
    reason: 'Unschedulable',
    message: 'no room',
  };
  const status = down
    ? { phase: 'Pending', conditions: [unschedulable] }
    : { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] };
  await admin.patch(pod, { status }, '/status').catch(ignoreRace);
}

function summarise(status: any): unknown {
  return [status?.observedGeneration, status?.conditions?.map(({ reason }: any) => reason)];
}
