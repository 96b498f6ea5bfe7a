import { loginInUrl, trusting } from './credentials.js';
import { readLayers } from './oci/layers.js';
import { resolveImage } from './oci/manifest.js';
import { loginInPullSecret } from './oci/pull-secret.js';
import {
  canonicalHost,
  DOCKER_HUB,
  DOCKER_HUB_API,
  formatReference,
  parseReference,
  type ImageReference,
} from './oci/reference.js';
import { Repository } from './oci/registry.js';
import { parseUrl } from './request.js';
import { failedTo, type SourceContext, type SourceOf, type Unpacked } from './source.js';
import { bundleFiles, readBundle } from './tree.js';

/** The root of the registry's API, or of its mirror's. A mirror's URL may name that root itself. */
export function apiOf(registry: string, mirrors: SourceContext['mirrors']): URL {
  const [, mirror] = [...mirrors].find(([host]) => canonicalHost(host) === registry) ?? [];
  if (!mirror) return new URL(`https://${registry === DOCKER_HUB ? DOCKER_HUB_API : registry}/v2/`);
  const url = parseUrl(mirror, `the mirror of ${registry}`);
  const path = url.pathname.replace(/\/*$/, '/');
  url.pathname = path.includes('/v2/') ? path : `${path}v2/`;
  return url;
}

async function openRepository(
  image: SourceOf<'image'>,
  { registry, repository }: ImageReference,
  context: SourceContext,
): Promise<Repository> {
  const api = apiOf(registry, context.mirrors);
  const hosts = [...new Set([canonicalHost(api.host), registry])];
  return new Repository(api, repository, {
    authorization: image.pullSecret
      ? loginInPullSecret(await context.readSecret(image.pullSecret), hosts, repository)
      : loginInUrl(api),
    connection: {
      signal: context.signal,
      trust: trusting(image.certificateData, 'image.certificateData'),
      insecure: image.insecureSkipTLSVerify,
    },
  });
}

export async function unpackImage(image: SourceOf<'image'>, context: SourceContext): Promise<Unpacked> {
  const reference = parseReference(image.ref);
  const failed = failedTo(`pull ${formatReference(reference)}`);
  const repository = await openRepository(image, reference, context);
  const { digest, layers } = await resolveImage(repository, reference.version).catch(failed);
  const tree = await readLayers(repository, layers).catch(failed);
  return {
    manifests: await readBundle(bundleFiles(tree), context.signal),
    resolved: { type: 'image', image: { ...image, ref: formatReference({ ...reference, version: digest }) } },
  };
}
