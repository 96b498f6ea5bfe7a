import { isDeepStrictEqual } from 'node:util';
import type { KubeObject } from '../../src/api/object.js';
import { deploymentStatus } from '../support/deployment.js';
import { ignoreRace, type Admin } from '../support/admin.js';
import type { Subject } from './subject.js';
import type { Witness } from './witness.js';

/** Each state of an object is answered once: if the write is refused, there is a later state or none. */
const answered = new WeakSet<KubeObject>();

/** One round of Kubernetes' Deployment controller, which these clusters lack. */
export async function runDeployments(
  admin: Admin,
  witness: Witness,
  subjectOf: (object: KubeObject) => Subject | undefined,
): Promise<void> {
  const deployments = [...witness.objects.values()].filter(({ kind }) => kind === 'Deployment');
  const writes = deployments.map(async (object) => {
    const status = statusFor(object, subjectOf(object));
    if (answered.has(object) || isDeepStrictEqual(summarise(status), summarise(object.status))) return;
    answered.add(object);
    const { resourceVersion } = object.metadata;
    await admin.patch(object, { metadata: { resourceVersion }, status }, '/status').catch(ignoreRace);
  });
  await Promise.all(writes);
}

/**
 * A drained Deployment is Broken only to a controller that remembers it working. One that the controller may
 * never have seen is made to fail outright instead, so that either way there is one true verdict.
 */
function statusFor(object: KubeObject, subject: Subject | undefined) {
  const { uid, generation } = object.metadata;
  const down = subject?.down && subject.partOf(object) === 'web';
  const status = deploymentStatus({ generation, available: down ? 0 : 1 });
  if (!down || subject.life?.witnessed.has(uid)) return status;
  const failed = { type: 'Progressing', status: 'False', reason: 'ProgressDeadlineExceeded' };
  return { ...status, conditions: [status.conditions[0], failed] };
}

function summarise(status: any): unknown {
  return [status?.observedGeneration, status?.conditions?.map(({ reason }: any) => reason)];
}
