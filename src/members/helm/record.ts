import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { numberAt, stringAt } from '../../api/json.js';
import { LIMITS } from '../../api/names.js';
import { kindOf, plainRef, refOf, type KubeObject, type ObjectRef } from '../../api/object.js';
import { secretValue } from '../../api/secrets.js';
import { truncate } from '../../api/text.js';
import { expires } from '../../health/object-state.js';
import type { Discovery } from '../../kube/discovery.js';
import { KindNotServedError } from '../../kube/errors.js';
import { parseManifestsInBackground } from '../../manifests/background.js';
import { PASS, type Result } from '../../rules/result.js';

/** What is kept of one revision of a Helm release. Its values and manifests may hold secrets, and are not. */
export interface HelmRecord {
  version: string;
  result: Result;
  objects: { ref: ObjectRef; expires: boolean }[];
}

/** Helm stores JSON, gzipped, in base64, in a Secret whose data is in base64 again. */
async function decode(secret: KubeObject): Promise<unknown> {
  try {
    const stored = secretValue(secret, 'release').toString('latin1');
    const json = await promisify(gunzip)(Buffer.from(stored, 'base64'), {
      maxOutputLength: LIMITS.unpackedBytes,
    });
    return JSON.parse(json.toString());
  } catch {
    throw new Error(`Secret ${secret.metadata.name} does not hold a Helm release of at most 64 MiB`);
  }
}

/** Helm puts an object in the release's namespace unless it names its own or has none. */
async function locate(
  object: KubeObject,
  fallback: string | undefined,
  discovery: Discovery,
): Promise<ObjectRef> {
  const { namespace = fallback, ...ref } = refOf(object);
  const namespaced = await discovery.resolveAnyVersion(kindOf(ref)).then(
    (resource) => resource.namespaced,
    (error: unknown) => {
      if (error instanceof KindNotServedError) return true;
      throw error;
    },
  );
  return namespaced ? plainRef({ ...ref, namespace }) : ref;
}

/** A failure quotes the API server, which quotes the object that it refused. */
function safeDescription(description: string, objects: readonly KubeObject[]): string | undefined {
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

function resultOf(release: unknown, name: string, objects: readonly KubeObject[]): Result {
  const status = stringAt(release, 'info', 'status') ?? 'unknown';
  if (status === 'deployed') return PASS;
  const message = `${name} is ${status} at revision ${numberAt(release, 'version')}`;
  if (status !== 'failed') {
    const changedAt = Date.parse(stringAt(release, 'info', 'last_deployed') ?? '');
    return { outcome: 'Working', message, changedAt: Number.isNaN(changedAt) ? undefined : changedAt };
  }
  const detail = safeDescription(stringAt(release, 'info', 'description') ?? '', objects);
  return { outcome: 'Failed', message, causes: detail ? [{ reason: 'Other', detail }] : undefined };
}

/** Hooks are stored apart from the manifest, and so are left out. */
export async function readHelmRecord(
  secret: KubeObject,
  name: string,
  discovery: Discovery,
  signal: AbortSignal,
): Promise<HelmRecord> {
  const release = await decode(secret);
  const content = Buffer.from(stringAt(release, 'manifest') ?? '');
  const manifests = await parseManifestsInBackground([{ path: 'manifest.yaml', content }], signal);
  if (manifests.length > LIMITS.objects)
    throw new Error(`it has more than the limit of ${LIMITS.objects} objects`);
  const objects: HelmRecord['objects'] = [];
  for (const { object } of manifests) {
    objects.push({
      ref: await locate(object, secret.metadata.namespace, discovery),
      expires: expires(object),
    });
  }
  const chart = ['name', 'version'].map((part) => stringAt(release, 'chart', 'metadata', part)).join('-');
  return {
    version: `${chart} (revision ${numberAt(release, 'version')})`,
    result: resultOf(
      release,
      name,
      manifests.map(({ object }) => object),
    ),
    objects,
  };
}
