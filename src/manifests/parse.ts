import { printable } from '../api/text.js';
import { decodeText } from './decode.js';
import { LineError, type ParsedDocument } from './document.js';
import { jsonDocuments } from './json.js';
import { objectsIn, type Manifest } from './objects.js';
import { mayBeToolFile, unrendered } from './unrendered.js';
import { yamlDocuments, type YamlBounds } from './yaml.js';

export interface ManifestFile {
  path: string;
  content: Uint8Array;
}

/** YAML or JSON by its name, but not the `._` twin that macOS adds to archives. */
export function isManifestPath(path: string): boolean {
  return /\.(ya?ml|json)$/i.test(path) && !/(^|[/\\])\._[^/\\]*$/.test(path);
}

/** The top-level values of a file, whether or not they are Kubernetes objects. */
export function* documentsIn(
  { path, content }: ManifestFile,
  bounds: YamlBounds = { aliasUse: { bytes: 0 }, maxTokens: Infinity },
): Generator<ParsedDocument> {
  try {
    const text = decodeText(content);
    const rest = yield* jsonDocuments(text);
    yield* yamlDocuments(text, rest, bounds);
  } catch (error) {
    throw error instanceof LineError
      ? new Error(`${printable(path)}:${error.line}: ${error.message}`)
      : error;
  }
}

function* manifestsIn(file: ManifestFile, bounds: YamlBounds): Generator<Manifest> {
  const name = printable(file.path);
  for (const { value, line, itemLines } of documentsIn(file, bounds)) {
    const advice = unrendered(value, file.path);
    if (advice) throw new Error(`${name}:${line}: ${advice}`);
    yield* objectsIn(value, `${name}:${line}`, (index) => `${name}:${itemLines[index] ?? line}`);
  }
}

/** Takes manifests until there is one too many, so that the rest is never parsed. */
export function collectManifests(found: Iterable<Iterable<Manifest>>, maxObjects: number): Manifest[] {
  const manifests: Manifest[] = [];
  for (const group of found) {
    for (const manifest of group) {
      if (manifests.push(manifest) <= maxObjects) continue;
      throw new Error(`the bundle has more than the limit of ${maxObjects.toLocaleString('en')} objects`);
    }
  }
  return manifests;
}

/**
 * Reads YAML and JSON as kubectl does, in input order and with Lists flattened.
 * An error names the file and line, and never quotes a value.
 */
export function parseManifests(
  files: readonly ManifestFile[],
  { maxObjects = Infinity, maxTokens = Infinity } = {},
): Manifest[] {
  // The templates and patches beside such a file would fail first, with errors that hide the cause.
  const firstLook = { aliasUse: { bytes: 0 }, maxTokens };
  for (const file of files) if (mayBeToolFile(file.path)) manifestsIn(file, firstLook).next();

  const bounds = { aliasUse: { bytes: 0 }, maxTokens };
  return collectManifests(
    files.map((file) => manifestsIn(file, bounds)),
    maxObjects,
  );
}
