import { isRecord } from '../api/json.js';
import { describeRef, keyOf, refOf, type KubeObject } from '../api/object.js';
import { printable, truncate } from '../api/text.js';

export interface Manifest {
  object: KubeObject;
  /** Where it was written, for messages: `manifests/web.yaml:12`. */
  origin: string;
}

type Shape = [description: string, fits: (value: unknown) => boolean];

const isString = (value: unknown): value is string => typeof value === 'string';
const STRING: Shape = ['a string; put it in quotes', isString];

const METADATA_SHAPES = Object.entries<Shape>({
  namespace: STRING,
  uid: STRING,
  resourceVersion: STRING,
  creationTimestamp: STRING,
  deletionTimestamp: STRING,
  generation: ['an integer', Number.isInteger],
  labels: ['a mapping', isRecord],
  annotations: ['a mapping', isRecord],
  finalizers: ['a list of strings', (value) => Array.isArray(value) && value.every(isString)],
  ownerReferences: ['a list of mappings', (value) => Array.isArray(value) && value.every(isRecord)],
});

function requireText(value: unknown, name: string, origin: string): void {
  if ((value ?? '') === '') throw new Error(`${origin}: the object has no ${name}`);
  if (!isString(value)) throw new Error(`${origin}: ${name} must be ${STRING[0]}`);
}

/** Kubernetes reads a label or annotation with no value as the empty string. */
function stringMap(map: Record<string, unknown>, name: string, origin: string): Record<string, string> {
  return Object.fromEntries(
    Object.entries(map).map(([key, value]) => {
      if (value === null || isString(value)) return [key, value ?? ''];
      throw new Error(`${origin}: ${name}[${printable(truncate(key, 100))}] must be ${STRING[0]}`);
    }),
  );
}

/** Null fields, which templates and generators leave behind, count as absent. */
function checkedMetadata(written: unknown, origin: string): Record<string, unknown> {
  const given = written ?? {};
  if (!isRecord(given)) throw new Error(`${origin}: metadata must be a mapping`);
  const metadata = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null));
  requireText(metadata.name, 'metadata.name', origin);
  for (const [name, [description, fits]] of METADATA_SHAPES) {
    const value = metadata[name];
    if (value === undefined) continue;
    if (!fits(value)) throw new Error(`${origin}: metadata.${name} must be ${description}`);
    if (isRecord(value)) metadata[name] = stringMap(value, `metadata.${name}`, origin);
  }
  return metadata;
}

/** A custom kind may end in `List` and be an object like any other. */
function isList({ kind, items }: Record<string, unknown>): boolean {
  return kind === 'List' || (String(kind).endsWith('List') && (items === null || Array.isArray(items)));
}

/** The API server leaves the type out of the items of a typed list such as `PodList`. */
function typed(item: unknown, list: Record<string, unknown>): unknown {
  if (!isRecord(item) || item.kind || list.kind === 'List') return item;
  return { ...item, apiVersion: item.apiVersion || list.apiVersion, kind: String(list.kind).slice(0, -4) };
}

/** The objects in one parsed value, checked against `KubeObject`, with Lists flattened. */
export function* objectsIn(
  value: unknown,
  origin: string,
  originOfItem: (index: number) => string = () => origin,
): Generator<Manifest> {
  if (!isRecord(value)) {
    const found = Array.isArray(value) ? 'a list; wrap it in an object of kind List' : 'a plain value';
    throw new Error(`${origin}: expected a Kubernetes object, but found ${found}`);
  }
  requireText(value.kind, 'kind', origin);
  if (isList(value)) {
    const items = value.items ?? [];
    if (!Array.isArray(items)) throw new Error(`${origin}: items must be a list`);
    for (const [index, item] of items.entries()) yield* objectsIn(typed(item, value), originOfItem(index));
    return;
  }
  requireText(value.apiVersion, 'apiVersion', origin);
  const object: unknown = { ...value, metadata: checkedMetadata(value.metadata, origin) };
  yield { object: object as KubeObject, origin };
}

/** Refuses an object that is written twice, even under two API versions. */
export function rejectDuplicates(manifests: readonly Manifest[]): void {
  const origins = new Map<string, string>();
  for (const { object, origin } of manifests) {
    const ref = refOf(object);
    const first = origins.get(keyOf(ref));
    if (first)
      throw new Error(`${origin}: duplicate ${printable(describeRef(ref))}, also defined at ${first}`);
    origins.set(keyOf(ref), origin);
  }
}
