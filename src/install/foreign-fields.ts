import { isDeepStrictEqual } from 'node:util';
import { field, isRecord, recordsAt } from '../api/json.js';
import { CONTROLLER_NAME } from '../api/names.js';
import type { KubeObject } from '../api/object.js';

/** A tree of `managedFields`: `f:NAME` is a field, `k:KEYS` a list item, `v:VALUE` a set member, `.` the node itself. */
type FieldSet = Record<string, unknown>;

export function isOurs({ manager, operation }: Record<string, unknown>): boolean {
  return manager === CONTROLLER_NAME && operation === 'Apply';
}

/** Whether an annotation is there only because it was in a manifest, and so goes when the next one drops it. */
export function isFromManifest(live: KubeObject, annotation: string): boolean {
  const owners = recordsAt(live.metadata, 'managedFields').filter(({ fieldsV1 }) =>
    field(fieldsV1, 'f:metadata', 'f:annotations', `f:${annotation}`),
  );
  return owners.length > 0 && owners.every(isOurs);
}

/**
 * Leaves out of an upgrade the fields that it does not change and that someone else has since taken over, so that
 * a forced apply leaves an autoscaler's replica count, or an admin's edit, alone. With no `previous` version to
 * compare with, only what was set through the `scale` subresource is left.
 */
export function withoutForeignFields(
  next: KubeObject,
  previous: KubeObject | undefined,
  live: KubeObject,
): KubeObject {
  const entries = recordsAt(live.metadata, 'managedFields');
  const ours = entries.find(isOurs)?.fieldsV1;
  const result = structuredClone(next);
  for (const entry of entries) {
    if (isOurs(entry) || !isRecord(entry.fieldsV1) || (!previous && entry.subresource !== 'scale')) continue;
    dropForeign(result, previous ?? next, entry.fieldsV1, ours, []);
  }
  return result;
}

function dropForeign(
  next: unknown,
  previous: unknown,
  theirs: FieldSet,
  ours: unknown,
  keys: readonly string[],
): void {
  for (const [step, below] of Object.entries(theirs)) {
    if (!isRecord(below)) continue;
    if (step.startsWith('k:')) {
      const identity = JSON.parse(step.slice(2)) as Record<string, unknown>;
      dropForeign(
        itemOf(next, identity),
        itemOf(previous, identity),
        below,
        field(ours, step),
        Object.keys(identity),
      );
    } else if (step.startsWith('f:') && isRecord(next)) {
      const name = step.slice(2);
      const [value, before] = [field(next, name), field(previous, name)];
      if (Object.keys(below).length > 0) dropForeign(value, before, below, field(ours, step), []);
      else if (!field(ours, step) && !keys.includes(name) && isDeepStrictEqual(value, before))
        delete next[name];
    }
  }
}

/** A manifest may leave out a key that the server fills in, such as a port's protocol. */
export function itemOf(list: unknown, identity: Record<string, unknown>): unknown {
  return recordsAt(list).find((item) =>
    Object.entries(identity).every(([key, value]) => (field(item, key) ?? value) === value),
  );
}
