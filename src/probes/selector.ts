import { field, stringAt } from '../api/json.js';
import { matchesLabels } from '../api/labels.js';
import { groupOf, type KubeObject } from '../api/object.js';
import type { ObjectSelector } from '../api/types.js';

function allows(wanted: string | undefined, actual: string | undefined): boolean {
  return wanted === undefined || wanted === actual;
}

/** Every field that is set must match. No group means any group; `""` is the core group. */
export function selects(selector: ObjectSelector | undefined, object: KubeObject): boolean {
  if (!selector) return true;
  return (
    allows(selector.kind, object.kind) &&
    allows(selector.group, groupOf(stringAt(object, 'apiVersion') ?? '')) &&
    allows(selector.namespace, stringAt(object, 'metadata', 'namespace')) &&
    allows(selector.name, stringAt(object, 'metadata', 'name')) &&
    matchesLabels(selector, field(object, 'metadata', 'labels'))
  );
}
