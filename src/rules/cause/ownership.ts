import { field, isRecord, recordsAt, stringAt } from '../../api/json.js';
import type { LabelRequirement, LabelSelector } from '../../api/labels.js';
import type { KubeObject } from '../../api/object.js';
import type { Context } from '../result.js';
import type { Pod } from '../typed.js';

const OPERATORS = ['In', 'NotIn', 'Exists', 'DoesNotExist'] as const;

function readRequirement(raw: Record<string, unknown>): LabelRequirement[] {
  const key = stringAt(raw, 'key');
  const operator = OPERATORS.find((each) => each === raw.operator);
  const values = Array.isArray(raw.values) ? raw.values.filter((value) => typeof value === 'string') : [];
  return key && operator ? [{ key, operator, values }] : [];
}

/** Undefined where it would select everything. The selectors of the core group's kinds are plain maps. */
export function selectorOf(owner: KubeObject): LabelSelector | undefined {
  const selector = field(owner.spec, 'selector');
  const written = owner.apiVersion === 'v1' ? selector : field(selector, 'matchLabels');
  const labels = Object.entries(isRecord(written) ? written : {}).filter(
    (entry): entry is [string, string] => typeof entry[1] === 'string',
  );
  const matchExpressions = recordsAt(selector, 'matchExpressions').flatMap(readRequirement);
  if (labels.length + matchExpressions.length === 0) return undefined;
  return { matchLabels: Object.fromEntries(labels), matchExpressions };
}

/** The name of the object's owner of this kind. */
export function ownerName(object: KubeObject, kind: string): string | undefined {
  const owners = recordsAt(object.metadata, 'ownerReferences');
  return stringAt(
    owners.find((owner) => owner.kind === kind),
    'name',
  );
}

export function isOwnedBy(object: KubeObject, { kind, metadata }: KubeObject): boolean {
  return recordsAt(object.metadata, 'ownerReferences').some(
    ({ kind: ownerKind, name, uid }) =>
      ownerKind === kind && name === metadata.name && (!uid || !metadata.uid || uid === metadata.uid),
  );
}

/** The pods that a workload's selector matches and that it `owns`; undefined while they cannot be read. */
export function findPods(
  owner: KubeObject,
  context: Context,
  owns = (pod: KubeObject): boolean => isOwnedBy(pod, owner),
): Pod[] | undefined {
  const selector = selectorOf(owner);
  if (!selector) return [];
  const { namespace } = owner.metadata;
  return context.find<Pod>({ group: '', version: 'v1', kind: 'Pod', namespace, selector })?.filter(owns);
}

/** For `Context.pods`: the pods that an object's `spec.selector` matches. */
export function podsOf(object: KubeObject, context: Context): KubeObject[] | undefined {
  const runsPods = object.kind === 'Service' || field(object.spec, 'template') !== undefined;
  return runsPods ? findPods(object, context, () => true) : [];
}

/** Whether a pod runs the images in its owner's template: weak evidence, for where no revision is recorded. */
export function runsImagesOf(owner: KubeObject, pod: KubeObject): boolean {
  return ['initContainers', 'containers'].every((list) =>
    recordsAt(owner.spec, 'template', 'spec', list).every(({ name, image }) =>
      recordsAt(pod.spec, list).some((container) => container.name === name && container.image === image),
    ),
  );
}
