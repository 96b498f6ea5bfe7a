import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { gzipSync } from 'node:zlib';
import { Header, Pax } from 'tar';
import { digestOf } from '../sources/oci/digest.js';

const BLOCK = 512;
const MANIFEST_TYPE = 'application/vnd.oci.image.manifest.v1+json';

/** Contents by path, such as `manifests/deployment.yaml`. */
export type Files = Record<string, string | Buffer>;

export interface Registry {
  /** For `--registry-mirror HOST=URL`. */
  url: string;
  /** Stores an image of one layer, and returns its digest. The same files always give the same digest. */
  push(repository: string, tag: string, files: Files): string;
  stop(): Promise<void>;
}

interface Content {
  mediaType: string;
  digest: string;
  body: Buffer;
}

function contentOf(mediaType: string, body: Buffer): Content {
  return { mediaType, body, digest: digestOf(body) };
}

/** The tar library packs only what is on disk, but lends its headers. */
export function tarOf(files: Files): Buffer {
  const entries = Object.entries(files).flatMap(([path, content]) => {
    const body = Buffer.from(content);
    const header = Buffer.alloc(BLOCK);
    const needsPax = new Header({
      path,
      type: 'File',
      mode: 0o644,
      size: body.length,
      mtime: new Date(0),
    }).encode(header);
    const padding = Buffer.alloc((BLOCK - (body.length % BLOCK)) % BLOCK);
    return [...(needsPax ? [new Pax({ path }).encode()] : []), header, body, padding];
  });
  return Buffer.concat([...entries, Buffer.alloc(2 * BLOCK)]);
}

function imageOf(files: Files): { manifest: Content; blobs: Content[] } {
  const json = (value: object): Buffer => Buffer.from(JSON.stringify(value));
  const describe = ({ mediaType, digest, body }: Content): object => ({
    mediaType,
    digest,
    size: body.length,
  });
  const tar = tarOf(files);
  const layer = contentOf('application/vnd.oci.image.layer.v1.tar+gzip', gzipSync(tar));
  const config = contentOf(
    'application/vnd.oci.image.config.v1+json',
    json({ architecture: 'amd64', os: 'linux', rootfs: { type: 'layers', diff_ids: [digestOf(tar)] } }),
  );
  const manifest = {
    schemaVersion: 2,
    mediaType: MANIFEST_TYPE,
    config: describe(config),
    layers: [describe(layer)],
  };
  return { manifest: contentOf(MANIFEST_TYPE, json(manifest)), blobs: [config, layer] };
}

function refuse(response: ServerResponse, status: number, code: string, message: string): void {
  response.writeHead(status, { 'Content-Type': 'application/json' });
  response.end(JSON.stringify({ errors: [{ code, message }] }));
}

function serve(
  contents: Map<string, Content>,
  { method, url = '' }: IncomingMessage,
  response: ServerResponse,
): void {
  const [path = ''] = url.replace(/%3A/gi, ':').split('?');
  const content = contents.get(path);
  if (method !== 'GET' && method !== 'HEAD') {
    refuse(response, 405, 'UNSUPPORTED', 'this registry is read-only');
  } else if (content) {
    const { mediaType, digest, body } = content;
    response.writeHead(200, {
      'Content-Type': mediaType,
      'Content-Length': body.length,
      'Docker-Content-Digest': digest,
    });
    response.end(body);
  } else if (path.includes('/blobs/')) {
    refuse(response, 404, 'BLOB_UNKNOWN', 'blob unknown to registry');
  } else {
    refuse(response, 404, 'MANIFEST_UNKNOWN', 'manifest unknown');
  }
}

/** The pulling half of the OCI distribution API, from memory, over plain HTTP on loopback. */
export async function startRegistry(): Promise<Registry> {
  const contents = new Map([['/v2/', contentOf('application/json', Buffer.from('{}'))]]);
  const server = createServer((request, response) => serve(contents, request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    push(repository, tag, files) {
      const { manifest, blobs } = imageOf(files);
      for (const blob of blobs) contents.set(`/v2/${repository}/blobs/${blob.digest}`, blob);
      for (const name of [tag, manifest.digest])
        contents.set(`/v2/${repository}/manifests/${name}`, manifest);
      return manifest.digest;
    },
    async stop() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}
