import { setImmediate } from 'node:timers/promises';
import { field, numberAt } from '../../api/json.js';
import { LIMITS } from '../../api/names.js';
import { refOf, type KubeObject } from '../../api/object.js';
import { parseManifestsInBackground } from '../../manifests/background.js';
import { objectsIn } from '../../manifests/objects.js';
import { skimYaml } from '../../manifests/skim.js';
import { unrendered } from '../../manifests/unrendered.js';

/** No name that Kubernetes accepts is longer. A record is not validated, and what is read from it ends up in a status. */
export const MAX_NAME = 253;

const MAX_DOCUMENTS = 2 * LIMITS.objects;

/** Skimming this much takes a few milliseconds. A longer document is parsed in a thread. */
const MAX_SKIMMED = 512 * 1024;
/** The event loop gets a turn this often. */
const SLICE_MS = 10;

const SEPARATOR = /^---[ \t]*$/m;

export interface ReleaseManifest {
  /** Each as `outlineOf` gives it. */
  objects: KubeObject[];
  /** The documents that cannot be read. One of those does not spoil the rest. */
  unread: string[];
}

/** All that a list of members needs of an object. It is a copy, since a piece of a string keeps the whole in memory. */
export function outlineOf(object: KubeObject): KubeObject {
  const { apiVersion, kind, namespace, name } = refOf(object);
  const spec = ['replicas', 'ttlSecondsAfterFinished']
    .filter((key) => field(object.spec, key) !== undefined)
    .map((key) => [key, numberAt(object.spec, key) ?? null] as const);
  const outline = { apiVersion, kind, metadata: { namespace, name }, spec: Object.fromEntries(spec) };
  return JSON.parse(JSON.stringify(outline)) as KubeObject;
}

function identityOf(object: KubeObject): string[] {
  return Object.values({ ...refOf(object) });
}

function canExist(object: KubeObject): boolean {
  return identityOf(object).every((part) => part.length <= MAX_NAME);
}

/** The objects in one document, or undefined if it takes the full parser to tell. */
export function skimObjects(document: string): KubeObject[] | undefined {
  const value = document.length <= MAX_SKIMMED ? skimYaml(document) : undefined;
  if (value === null) return [];
  // The items of a list may take their type from it.
  if (value === undefined || field(value, 'items') !== undefined || unrendered(value)) return undefined;
  try {
    const objects = [...objectsIn(value, '')].map(({ object }) => object);
    // A string that was skipped has a character outside this range.
    const isKnown = (object: KubeObject): boolean => /^[!-~]*$/.test(identityOf(object).join(''));
    return objects.every((object) => isKnown(object) && canExist(object))
      ? objects.map(outlineOf)
      : undefined;
  } catch {
    return undefined;
  }
}

/** With the full parser alone. */
export async function parseManifest(text: string, signal: AbortSignal): Promise<ReleaseManifest> {
  const attempt = (yaml: string): Promise<KubeObject[] | undefined> =>
    parseManifestsInBackground([{ path: 'manifest.yaml', content: Buffer.from(yaml) }], signal).then(
      (manifests) =>
        manifests.every(({ object }) => canExist(object))
          ? manifests.map(({ object }) => outlineOf(object))
          : undefined,
      () => {
        signal.throwIfAborted();
        return undefined;
      },
    );
  const objects = await attempt(text);
  if (objects) return { objects, unread: [] };
  const parsed: ReleaseManifest = { objects: [], unread: [] };
  for (const document of text.split(SEPARATOR, MAX_DOCUMENTS)) {
    const found = await attempt(document);
    if (found) parsed.objects = parsed.objects.concat(found);
    else parsed.unread.push(document);
  }
  return parsed;
}

/** Gives what `parseManifest` would, but leaves to it only the documents that cannot be skimmed. */
export async function readManifest(text: string, signal: AbortSignal): Promise<ReleaseManifest> {
  const documents = text.split(SEPARATOR, MAX_DOCUMENTS + 1);
  // A directive belongs to the document after it, and the pattern takes two characters for line ends that YAML does not.
  if (documents.length > MAX_DOCUMENTS || /^\ufeff?%|[\u2028\u2029]---|---[ \t]*[\u2028\u2029]/m.test(text))
    return parseManifest(text, signal);

  const parts: ReleaseManifest[] = [];
  let sliceEnd = 0;
  let waiting: string[] = [];
  const parseWaiting = async (): Promise<void> => {
    if (waiting.length > 0) parts.push(await parseManifest(waiting.join(''), signal));
    waiting = [];
  };
  for (const [index, document] of documents.entries()) {
    if (performance.now() > sliceEnd) {
      await setImmediate();
      signal.throwIfAborted();
      sliceEnd = performance.now() + SLICE_MS;
    }
    const objects = skimObjects(document);
    if (objects) {
      await parseWaiting();
      parts.push({ objects, unread: [] });
    } else waiting.push(index === 0 ? document : `---${document}`);
  }
  await parseWaiting();
  return { objects: parts.flatMap(({ objects }) => objects), unread: parts.flatMap(({ unread }) => unread) };
}
