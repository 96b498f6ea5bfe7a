import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { field, numberAt, recordsAt, stringAt } from '../../api/json.js';
import { LIMITS } from '../../api/names.js';
import { refOf, type KubeObject, type ObjectRef } from '../../api/object.js';
import { secretValue } from '../../api/secrets.js';
import { plural, truncate } from '../../api/text.js';
import type { Cause } from '../../api/types.js';
import { expires } from '../../health/object-state.js';
import type { Discovery } from '../../kube/discovery.js';
import { isManifestPath } from '../../manifests/parse.js';
import { timeAt } from '../../rules/fields.js';
import { PASS, type Result } from '../../rules/result.js';
import { locateAll } from '../locate.js';
import { revisionName } from './history.js';
import { MAX_NAME, readManifest } from './manifest.js';

/** What is kept of one revision of a Helm release. Its values and manifests may hold secrets, and are not. */
export interface HelmRecord {
  version: string;
  result: Result;
  objects: { ref: ObjectRef; expires: boolean; replicas?: number }[];
  /** Those in the chart's `crds/`. Helm installs them only with a first install, and not with `--skip-crds`. */
  crds: ObjectRef[];
  /** Objects that cannot be followed because they have only a `generateName`. */
  note?: string;
  /** Why the list of objects is incomplete. */
  problem?: string;
}

function nameAt(holder: unknown, ...path: string[]): string {
  return truncate(stringAt(holder, ...path) ?? '', MAX_NAME);
}

/** Helm stores JSON, gzipped, in base64. In a Secret, that is in base64 again. */
async function decode(storage: KubeObject): Promise<unknown> {
  try {
    const stored =
      storage.kind === 'ConfigMap'
        ? (stringAt(storage, 'data', 'release') ?? '')
        : secretValue(storage, 'release').toString('latin1');
    const json = await promisify(gunzip)(Buffer.from(stored, 'base64'), {
      maxOutputLength: LIMITS.unpackedBytes,
      // Each chunk waits for a turn of the event loop.
      chunkSize: 256 * 1024,
    });
    return JSON.parse(json.toString());
  } catch {
    throw new Error(
      `${storage.kind} ${storage.metadata.name} does not hold a Helm release of at most 64 MiB`,
    );
  }
}

/** A failure quotes the API server, which quotes the object that it refused. */
function safeDescription(description: string, objects: readonly KubeObject[]): string {
  const mayQuoteSecret =
    /secret/i.test(description) ||
    objects.some(
      ({ kind, metadata }) =>
        kind === 'Secret' && description.includes(metadata.name) && /denied|invalid/i.test(description),
    );
  return mayQuoteSecret
    ? 'its description mentions a Secret and is withheld; see helm history'
    : truncate(description, 500);
}

/** Helm saves the release before it waits for a hook, and again if the hook fails. */
function hookCauses(release: unknown): Cause[] {
  return recordsAt(release, 'hooks').flatMap((hook): Cause[] => {
    const phase = stringAt(hook, 'last_run', 'phase');
    const events = [field(hook, 'events')]
      .flat()
      .filter((event) => typeof event === 'string' && event !== 'test');
    if ((phase !== 'Running' && phase !== 'Failed') || events.length === 0) return [];
    const object = {
      kind: nameAt(hook, 'kind'),
      namespace: nameAt(release, 'namespace'),
      name: nameAt(hook, 'name'),
    };
    return [
      {
        reason: 'NotReady',
        object,
        detail: `this ${truncate(events.join(', '), MAX_NAME)} hook ${phase === 'Failed' ? 'failed' : 'has not finished'}`,
      },
    ];
  });
}

function resultOf(release: unknown, name: string, objects: readonly KubeObject[]): Result {
  const status = nameAt(release, 'info', 'status') || 'unknown';
  if (status === 'deployed') return PASS;
  const message = `${name} is ${status} at revision ${numberAt(release, 'version')}`;
  const causes = hookCauses(release);
  if (status !== 'failed')
    return { outcome: 'Working', message, causes, changedAt: timeAt(release, 'info', 'last_deployed') };
  const detail = safeDescription(stringAt(release, 'info', 'description') ?? '', objects);
  return { outcome: 'Failed', message, causes: detail ? [...causes, { reason: 'Other', detail }] : causes };
}

/** Only the top chart's: Helm does not store the files of subcharts. */
async function crdsOf(release: unknown, signal: AbortSignal): Promise<ObjectRef[]> {
  const refs: ObjectRef[] = [];
  for (const file of recordsAt(release, 'chart', 'files')) {
    const name = stringAt(file, 'name') ?? '';
    if (!name.startsWith('crds/') || !isManifestPath(name)) continue;
    const { objects } = await readManifest(
      Buffer.from(stringAt(file, 'data') ?? '', 'base64').toString(),
      signal,
    );
    refs.push(
      ...objects
        .filter(({ kind }) => kind === 'CustomResourceDefinition')
        .map((crd) => ({ ...refOf(crd), namespace: undefined })),
    );
  }
  return refs;
}

/** Reads the Secret or ConfigMap that holds one revision. Hooks are stored apart from the manifest, and so are left out. */
export async function readHelmRecord(
  storage: KubeObject,
  name: string,
  discovery: Discovery,
  signal: AbortSignal,
): Promise<HelmRecord> {
  const release = await decode(storage);
  const revision = numberAt(release, 'version');
  if (!revision)
    throw new Error(`${storage.kind} ${storage.metadata.name} holds a Helm release with no revision`);
  const { objects, unread } = await readManifest(stringAt(release, 'manifest') ?? '', signal);
  if (objects.length > LIMITS.objects)
    throw new Error(`it has more than the limit of ${LIMITS.objects} objects`);
  // Flux may store a release in one namespace and install it into another.
  const refs = await locateAll(
    objects,
    nameAt(release, 'namespace') || storage.metadata.namespace,
    discovery,
  );
  const nameless = unread.filter((document) => /\bgenerateName\b/.test(document)).length;
  const chart = ['name', 'version'].map((part) => nameAt(release, 'chart', 'metadata', part)).join('-');
  return {
    version: revisionName(chart, revision),
    result: resultOf(release, name, objects),
    objects: objects.map((object, index) => ({
      ref: refs[index] ?? refOf(object),
      expires: expires(object),
      replicas: numberAt(object.spec, 'replicas'),
    })),
    crds: await crdsOf(release, signal),
    note: nameless > 0 ? `${plural(nameless, 'object')} with a generateName cannot be followed` : undefined,
    problem:
      unread.length > nameless
        ? `${plural(unread.length - nameless, 'document')} of its manifest cannot be parsed`
        : undefined,
  };
}
