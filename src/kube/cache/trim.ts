import type { KindName, KubeObject } from '../../api/object.js';
import { withoutSecretValues } from '../../api/secrets.js';
import { shareStrings } from '../share-strings.js';

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** Kinds whose objects can be large and mostly belong to no bundle. Only their metadata is watched. */
const WATCHED_BY_METADATA = new Map([
  ['Secret', ''],
  ['ConfigMap', ''],
  ['CustomResourceDefinition', 'apiextensions.k8s.io'],
]);

export function isWatchedByMetadata({ group, kind }: KindName): boolean {
  return WATCHED_BY_METADATA.get(kind) === group;
}

function withoutLastApplied(object: KubeObject): KubeObject {
  const { annotations } = object.metadata;
  if (!annotations || !(LAST_APPLIED in annotations)) return object;
  const { [LAST_APPLIED]: _, ...rest } = annotations;
  return { ...object, metadata: { ...object.metadata, annotations: rest } };
}

/** What is kept of an object that was just read: not kubectl's last-applied copy, and no Secret's values. */
export function trim(object: KubeObject): KubeObject {
  return shareStrings(withoutSecretValues(withoutLastApplied(object)));
}
