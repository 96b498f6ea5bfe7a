import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { z } from 'zod';
import { field, stringAt } from '../../api/json.js';
import type { KubeObject } from '../../api/object.js';
import { healthSpecSchema } from '../../api/schema/spec.js';
import { compareText } from '../../api/text.js';
import type { HealthSpec } from '../../api/types.js';
import { rejectDuplicates } from '../../manifests/objects.js';
import { documentsIn, isManifestPath, parseManifests, type ManifestFile } from '../../manifests/parse.js';

async function filesAt(path: string): Promise<ManifestFile[]> {
  if (path === '-') return [{ path: '<stdin>', content: await buffer(process.stdin) }];
  const stats = await stat(path).catch((error: unknown) => {
    throw new Error(
      `cannot read ${path}: ${field(error, 'code') === 'ENOENT' ? 'no such file' : stringAt(error, 'code')}`,
    );
  });
  if (!stats.isDirectory()) return [{ path, content: await readFile(path) }];
  const files: ManifestFile[] = [];
  const entries = await readdir(path, { withFileTypes: true });
  for (const entry of entries.sort((a, b) => compareText(a.name, b.name))) {
    const wanted = entry.isDirectory() ? !entry.name.startsWith('.') : isManifestPath(entry.name);
    if (wanted) files.push(...(await filesAt(join(path, entry.name))));
  }
  return files;
}

async function readAll(paths: readonly string[]): Promise<ManifestFile[]> {
  const files: ManifestFile[] = [];
  for (const path of paths) files.push(...(await filesAt(path)));
  return files;
}

export async function readObjects(paths: readonly string[]): Promise<KubeObject[]> {
  const manifests = parseManifests(await readAll(paths));
  if (manifests.length === 0)
    throw new Error(`no objects in ${paths.map((path) => (path === '-' ? '<stdin>' : path)).join(', ')}`);
  rejectDuplicates(manifests);
  return manifests.map(({ object }) => object);
}

/** The part of a document that is, or would be, a BundleDeployment's `spec.health`. */
function healthIn(document: unknown): unknown {
  if (Array.isArray(document)) return { probes: document };
  const kind = stringAt(document, 'kind');
  if (kind === 'ProbeSet') return { probes: field(document, 'spec', 'probes') };
  if (kind === 'BundleDeployment') return field(document, 'spec', 'health') ?? {};
  if (field(document, 'name') !== undefined) return { probes: [document] };
  return field(document, 'health') ?? document;
}

export async function readHealthSpecs(paths: readonly string[]): Promise<HealthSpec[]> {
  return (await readAll(paths)).flatMap((file) =>
    [...documentsIn(file)].map(({ value, line }) => {
      const parsed = healthSpecSchema.safeParse(healthIn(value ?? {}));
      if (parsed.success) return parsed.data;
      const problems = parsed.error.issues.map(({ path, message }) =>
        [z.core.toDotPath(path), message].filter(Boolean).join(': '),
      );
      throw new Error(
        `${file.path}:${line}: not a ProbeSet, a BundleDeployment or a list of probes: ${problems.join('; ')}`,
      );
    }),
  );
}
