import { createHash } from 'node:crypto';
import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { challenge, LOGIN } from './server.js';

export const OCI = {
  index: 'application/vnd.oci.image.index.v1+json',
  manifest: 'application/vnd.oci.image.manifest.v1+json',
  config: 'application/vnd.oci.image.config.v1+json',
  layer: 'application/vnd.oci.image.layer.v1.tar+gzip',
};

export const DOCKER = {
  index: 'application/vnd.docker.distribution.manifest.list.v2+json',
  manifest: 'application/vnd.docker.distribution.manifest.v2+json',
  config: 'application/vnd.docker.container.image.v1+json',
  layer: 'application/vnd.docker.image.rootfs.diff.tar.gzip',
};

export const sha256 = (content: Buffer | string) =>
  `sha256:${createHash('sha256').update(content).digest('hex')}`;

/** The read side of the OCI distribution protocol. Every repository has the same tags. */
export class TestRegistry {
  /** By digest. A test tampers by overwriting an entry. */
  readonly blobs = new Map<string, Buffer>();
  private readonly tags = new Map<string, string>();
  private readonly mediaTypes = new Map<string, string>();

  private put(mediaType: string, content: Buffer, tag?: string) {
    const digest = sha256(content);
    this.blobs.set(digest, content);
    this.mediaTypes.set(digest, mediaType);
    if (tag) this.tags.set(tag, digest);
    return { mediaType, digest, size: content.length };
  }

  private putManifest(mediaType: string, fields: object, tag: string) {
    return this.put(mediaType, Buffer.from(JSON.stringify({ schemaVersion: 2, mediaType, ...fields })), tag);
  }

  image(tag: string, contents: Buffer[], types = OCI, settings = {}) {
    const config = this.put(
      types.config,
      Buffer.from(JSON.stringify({ architecture: 'amd64', os: 'linux', ...settings })),
    );
    const layers = contents.map((content) => this.put(types.layer, content));
    return this.putManifest(types.manifest, { config, layers }, tag);
  }

  /** As ORAS pushes files: a layer for each, with its name as the title. */
  artifact(tag: string, files: Record<string, string | Buffer>, types = OCI) {
    const layers = Object.entries(files).map(([title, content]) => ({
      ...this.put(types.layer, Buffer.from(content)),
      annotations: { 'org.opencontainers.image.title': title },
    }));
    return this.putManifest(
      types.manifest,
      { config: this.put(types.config, Buffer.from('{}')), layers },
      tag,
    );
  }

  index(tag: string, manifests: object[], types = OCI) {
    return this.putManifest(types.index, { manifests }, tag);
  }

  readonly handler: RequestListener = (request, response) => {
    const [, kind, version = ''] = /^\/v2\/.+\/(manifests|blobs)\/(.+)$/.exec(request.url ?? '') ?? [];
    const digest = this.tags.get(version) ?? version;
    const mediaType = this.mediaTypes.get(digest) ?? '';
    if (this.blobs.has(digest) && (kind === 'blobs' || request.headers.accept?.includes(mediaType))) {
      response.writeHead(200, { 'content-type': mediaType, 'docker-content-digest': digest });
      response.end(this.blobs.get(digest));
    } else {
      const code = kind === 'blobs' ? 'BLOB_UNKNOWN' : 'MANIFEST_UNKNOWN';
      response.writeHead(404).end(JSON.stringify({ errors: [{ code }] }));
    }
  };
}

/** Puts a token service before a registry. A token is good for one request, so each has to be renewed. */
export function behindTokens(handler: RequestListener, { password }: { password: boolean }): RequestListener {
  const valid = new Set<string | undefined>();
  const grant = (request: IncomingMessage, response: ServerResponse) => {
    if (password && request.headers.authorization !== LOGIN) return challenge(request, response);
    const token = crypto.randomUUID();
    valid.add(`Bearer ${token}`);
    response.end(JSON.stringify(password ? { access_token: token } : { token }));
  };
  return (request, response) => {
    if (request.url === '/token?service=test&scope=repository%3Ashop%3Apull%2Cpush')
      return grant(request, response);
    if (valid.delete(request.headers.authorization)) return handler(request, response);
    const realm = `http://${request.headers.host}/token`;
    challenge(request, response, `Bearer realm="${realm}",service=test,scope="repository:shop:pull,push"`);
  };
}
