import type { KubeObject } from '../api/object.js';
import type { BundleSpec } from '../api/types.js';
import type { CacheQuery } from '../kube/cache/view.js';

export type Selector = NonNullable<NonNullable<BundleSpec['observe']>['selector']>;

const DEFAULT_KINDS = [
  ...['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet'].map((kind) => ({ group: 'apps', kind })),
  ...['Job', 'CronJob'].map((kind) => ({ group: 'batch', kind })),
  ...['ReplicationController', 'Service'].map((kind) => ({ group: '', kind })),
];

/** Naming the version of these groups lets a selector share its watches with objects that are listed by name. */
const AT_V1 = new Set(['', 'apps', 'batch']);

export function selectorQueries({ namespace, kinds, matchLabels, matchExpressions }: Selector): CacheQuery[] {
  return (kinds?.length ? kinds : DEFAULT_KINDS).map(({ kind, group: given }) => {
    const group = given ?? DEFAULT_KINDS.find((each) => each.kind === kind)?.group ?? '';
    const version = AT_V1.has(group) ? 'v1' : undefined;
    return { group, version, kind, namespace, selector: { matchLabels, matchExpressions } };
  });
}

/**
 * What a selector finds leaves the bundle when it is deleted. A Deployment's ReplicaSets and a CronJob's Jobs
 * inherit its labels, but it already speaks for them, so they count only when their kind is asked for.
 */
export function belongs({ kinds }: Selector, { kind, metadata }: KubeObject): boolean {
  if (metadata.deletionTimestamp) return false;
  if (kinds?.length || (kind !== 'ReplicaSet' && kind !== 'Job')) return true;
  return !metadata.ownerReferences?.some(({ controller }) => controller);
}
