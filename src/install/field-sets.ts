import { isDeepStrictEqual } from 'node:util';
import { field, isRecord, recordsAt } from '../api/json.js';
import type { KubeObject } from '../api/object.js';
import { isOurs, itemOf } from './foreign-fields.js';

// These functions compare a full object with a preview: the reply to a forced dry-run apply of its manifest. The API
// server knows the schema, so the preview has defaults filled in and quantities in their canonical form.

/** The steps from the root of an object to one field, as `managedFields` writes them, joined by this. */
const SEPARATOR = '\0';
/** The API server sets no defaults under these. */
const USER_MAPS = ['f:metadata', 'f:data', 'f:binaryData'];

type Entry = Record<string, unknown>;

function entriesOf({ metadata }: KubeObject): Entry[] {
  return recordsAt(metadata, 'managedFields');
}

function pathsIn(fieldSet: unknown, prefix: readonly string[] = []): string[] {
  return Object.entries(isRecord(fieldSet) ? fieldSet : {}).flatMap(([step, below]) => {
    if (step === '.') return prefix.join(SEPARATOR);
    const deeper = pathsIn(below, [...prefix, step]);
    return deeper.length > 0 ? deeper : [...prefix, step].join(SEPARATOR);
  });
}

function fieldSetOf(paths: Iterable<string>): Entry {
  const root: Entry = {};
  for (const path of paths) {
    let node = root;
    for (const step of [...path.split(SEPARATOR), '.']) node = (node[step] ??= {}) as Entry;
  }
  return root;
}

function pathsOwned(entries: readonly Entry[]): Set<string> {
  return new Set(entries.flatMap(({ fieldsV1 }) => pathsIn(fieldsV1)));
}

function valueAt(object: KubeObject, path: string): unknown {
  return path.split(SEPARATOR).reduce<unknown>((value, step) => {
    if (step.startsWith('f:')) return field(value, step.slice(2));
    const identity: unknown = JSON.parse(step.slice(2));
    if (step.startsWith('k:') && isRecord(identity)) return itemOf(value, identity);
    return Array.isArray(value) && value.some((item) => isDeepStrictEqual(item, identity));
  }, object);
}

/** The fields that the manifest sets, and that have another value in the live object, or none. */
function differingPaths(live: KubeObject, preview: KubeObject): string[] {
  const paths = [...pathsOwned(entriesOf(preview).filter(isOurs))];
  const parents = new Set(paths.map((path) => path.slice(0, Math.max(0, path.lastIndexOf(SEPARATOR)))));
  return paths.filter(
    (path) => !parents.has(path) && !isDeepStrictEqual(valueAt(live, path), valueAt(preview, path)),
  );
}

/** False for an object that a restore tool, or RukPak, created. */
export function wasAppliedByUs(live: KubeObject): boolean {
  return entriesOf(live).some(isOurs);
}

/**
 * A restore tool becomes the manager of every field that it writes, and an apply can neither remove such a field
 * nor tell it from an admin's edit. This returns `managedFields` in which the fields that still have the manifest's
 * value are ours again. Edited fields stay the tool's, and defaults belong to nobody, as after an install.
 */
export function reclaimedFields(live: KubeObject, preview: KubeObject): Entry[] {
  const ourEntry = entriesOf(preview).find(isOurs);
  const inManifest = new Set(pathsIn(ourEntry?.fieldsV1));
  const differing = new Set(differingPaths(live, preview));
  const mayBeDefault = (path: string): boolean => {
    const steps = path.split(SEPARATOR);
    const isAddedItem = (step: string, index: number): boolean =>
      !step.startsWith('f:') && !inManifest.has(steps.slice(0, index + 1).join(SEPARATOR));
    return !inManifest.has(path) && !USER_MAPS.includes(steps[0] ?? '') && !steps.some(isAddedItem);
  };

  const reclaimed = new Set(
    [...inManifest].filter((path) => !differing.has(path) && valueAt(live, path) !== undefined),
  );
  const others = entriesOf(live).map((entry) => {
    const paths = pathsIn(entry.fieldsV1);
    if (entry.subresource || !paths.some((path) => reclaimed.has(path))) return entry;
    return {
      ...entry,
      fieldsV1: fieldSetOf(paths.filter((path) => !reclaimed.has(path) && !mayBeDefault(path))),
    };
  });
  return [...others, { ...ourEntry, fieldsV1: fieldSetOf(reclaimed) }];
}

/**
 * How an object compares with a manifest. A field that we still manage has not been
 * edited, so if it differs, the object is from another version of the bundle.
 */
export function compareWithPreview(
  live: KubeObject,
  preview: KubeObject,
): 'same' | 'edited' | 'otherVersion' {
  const differing = differingPaths(live, preview);
  const ours = pathsOwned(entriesOf(live).filter(isOurs));
  if (differing.some((path) => ours.has(path))) return 'otherVersion';
  return differing.length > 0 ? 'edited' : 'same';
}
