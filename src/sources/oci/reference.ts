export const DOCKER_HUB = 'docker.io';
export const DOCKER_HUB_API = 'registry-1.docker.io';

export interface ImageReference {
  registry: string;
  repository: string;
  /** The digest if there is one, else the tag. */
  version: string;
}

const HOST = /^([\da-z][\da-z.-]*|\[[\da-f:]+\])(:\d{1,5})?$/i;
const PATH_PART = /^[\da-z]+(([._]|__|-+)[\da-z]+)*$/;
const TAG = /^\w[\w.-]{0,127}$/;

export function isDigest(text: string): boolean {
  return /^(sha256:[\da-f]{64}|sha512:[\da-f]{128})$/.test(text);
}

/** Docker Hub goes by three names. */
export function canonicalHost(host: string): string {
  const lower = host.toLowerCase();
  return lower === 'index.docker.io' || lower === DOCKER_HUB_API ? DOCKER_HUB : lower;
}

function splitOnce(text: string, separator: string): [string, string?] {
  const at = text.indexOf(separator);
  return at === -1 ? [text] : [text.slice(0, at), text.slice(at + 1)];
}

/** The error does not quote the reference: people put passwords into them. */
function invalid(reason: string): Error {
  return new Error(`image.ref is not a valid image reference: ${reason}`);
}

/** Reads `[HOST/]REPOSITORY[:TAG][@DIGEST]` with Docker's defaults: `nginx` is `docker.io/library/nginx:latest`. */
export function parseReference(ref: string): ImageReference {
  if (ref.includes('://')) throw invalid('leave out the scheme');
  const [named, digest] = splitOnce(ref.trim(), '@');
  if (digest !== undefined && !isDigest(digest)) throw invalid('a digest is sha256: and 64 hex digits');

  const [first, rest] = splitOnce(named, '/');
  const hasHost = rest !== undefined && (/[.:]/.test(first) || first === 'localhost');
  const registry = hasHost ? canonicalHost(first) : DOCKER_HUB;
  const [path, tag = 'latest'] = splitOnce(hasHost ? rest : named, ':');
  if (!HOST.test(registry) || !URL.canParse(`https://${registry}`)) throw invalid('the host is malformed');
  if (path.length > 255 || !path.split('/').every((part) => PATH_PART.test(part))) {
    throw invalid('a repository has lower-case letters, digits and separators only');
  }
  if (!TAG.test(tag)) throw invalid('the tag is malformed');

  const repository = registry === DOCKER_HUB && !path.includes('/') ? `library/${path}` : path;
  return { registry, repository, version: digest ?? tag };
}

export function formatReference({ registry, repository, version }: ImageReference): string {
  return `${registry}/${repository}${isDigest(version) ? '@' : ':'}${version}`;
}
