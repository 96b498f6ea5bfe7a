import { hashOf } from '../../api/hash.js';
import { field, isRecord, stringAt } from '../../api/json.js';
import type { KubeObject } from '../../api/object.js';
import { isOwnedBy, ownerName, runsImagesOf, selectorOf } from '../cause/ownership.js';
import { conditionIf, findCondition, type Condition } from '../conditions.js';
import { countOf } from '../fields.js';
import type { Context, Result } from '../result.js';
import { amountOf, desiredOf, judgeWorkload } from './workload.js';

const HASH_LABEL = 'pod-template-hash';
const MAX_NAME_LENGTH = 253;

/** Surge rounds up and unavailability down. If both come to zero, one pod may be unavailable. */
function maxUnavailableOf(strategy: unknown, desired: number): number {
  const rolling = field(strategy, 'rollingUpdate');
  const surge = Math.ceil(amountOf(rolling, 'maxSurge', desired) ?? desired / 4);
  const unavailable = Math.floor(amountOf(rolling, 'maxUnavailable', desired) ?? desired / 4);
  return surge === 0 && unavailable === 0 ? 1 : unavailable;
}

function failureOf({ status }: KubeObject): Condition | undefined {
  const stalled = conditionIf(status, 'Progressing', 'False');
  return conditionIf(status, 'ReplicaFailure', 'True') ?? stalled;
}

/** A Deployment names each ReplicaSet after itself and the hash with which it labels the pods. */
function owns({ metadata: { name } }: KubeObject, pod: KubeObject): boolean {
  const hash = stringAt(pod.metadata, 'labels', HASH_LABEL);
  if (hash === undefined) return false;
  return ownerName(pod, 'ReplicaSet') === `${name.slice(0, MAX_NAME_LENGTH - hash.length - 1)}-${hash}`;
}

/** What the Deployment controller compares to find its current ReplicaSet: the template, but for the hash. */
function templateOf({ spec }: KubeObject): string {
  const written = field(spec, 'template', 'metadata', 'labels');
  const labels = { ...(isRecord(written) && written), [HASH_LABEL]: '' };
  return hashOf([
    labels,
    field(spec, 'template', 'metadata', 'annotations'),
    field(spec, 'template', 'spec'),
  ]);
}

function currentPods(deployment: KubeObject, pods: KubeObject[], context: Context): KubeObject[] {
  const updated = countOf(deployment, 'updatedReplicas');
  if (updated === 0) return [];
  // This names the newest ReplicaSet, but lags behind a rollback or a second edit.
  const named = /"(.+)"/.exec(findCondition(deployment.status, 'Progressing')?.message ?? '')?.[1];
  const likely = pods.filter((pod) => named === undefined || ownerName(pod, 'ReplicaSet') === named);
  if (updated >= countOf(deployment, 'replicas') && likely.length === pods.length) return pods;

  const { namespace } = deployment.metadata;
  const selector = selectorOf(deployment);
  const template = templateOf(deployment);
  const names = (
    context.find({ group: 'apps', version: 'v1', kind: 'ReplicaSet', namespace, selector }) ?? []
  )
    .filter((each) => isOwnedBy(each, deployment) && templateOf(each) === template)
    .map(({ metadata }) => metadata.name);
  if (names.length === 0 && !context.complete) return likely.filter((pod) => runsImagesOf(deployment, pod));
  return pods.filter((pod) => names.includes(ownerName(pod, 'ReplicaSet') ?? ''));
}

/** `Available` tolerates `maxUnavailable` pods being down, which may be all of them, so the counts decide. */
export function deploymentRule(deployment: KubeObject, context: Context): Result {
  const desired = desiredOf(deployment);
  const updated = countOf(deployment, 'updatedReplicas');
  const available = countOf(deployment, 'availableReplicas');
  const outdated = countOf(deployment, 'replicas') > updated;
  const replaced = !outdated && updated >= desired;
  const paused = field(deployment.spec, 'paused') === true;
  const strategy = field(deployment.spec, 'strategy');
  const recreates = stringAt(strategy, 'type') === 'Recreate';
  const maxUnavailable = recreates ? 0 : maxUnavailableOf(strategy, desired);

  return judgeWorkload(deployment, context, {
    replicas: { desired, updated, available },
    pods: countOf(deployment, 'replicas'),
    maxUnavailable,
    outdated,
    mayStop: !paused && (recreates || maxUnavailable >= desired),
    rolledOut:
      !outdated && findCondition(deployment.status, 'Progressing')?.reason === 'NewReplicaSetAvailable',
    settled: paused || replaced,
    // While it is paused, its controller does not withdraw a failure that has ended.
    failure: replaced && available >= desired ? undefined : failureOf(deployment),
    owns: (pod) => owns(deployment, pod),
    currentPods: (pods) => currentPods(deployment, pods, context),
  });
}
