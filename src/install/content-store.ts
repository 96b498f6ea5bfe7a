import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import { numberAt, stringAt } from '../api/json.js';
import { API_VERSION, CONTROLLER_NAME, GROUP } from '../api/names.js';
import type { KubeObject } from '../api/object.js';
import { messageOf } from '../api/text.js';
import { retry } from '../kube/backoff.js';
import { ignoreNotFound, isTransient } from '../kube/errors.js';
import { createIn } from '../kube/namespace.js';
import { APPLY_PATCH, METADATA_ONLY, pathOf, SECRETS } from '../kube/resource.js';
import type { Request, Transport } from '../kube/transport.js';
import { ObjectError } from './object-client.js';
import type { Owner } from './ownership.js';

/** A Secret holds at most 1 MiB. */
const PART_BYTES = 900 * 1024;
const BUNDLE_LABEL = `${GROUP}/content-of`;
const CONTENT_LABEL = `${GROUP}/content`;
const PARTS_LABEL = `${GROUP}/parts`;

/**
 * Keeps the objects of each installed version in Secrets of the controller's namespace, as gzipped JSON. That is
 * how a deleted object is put back, and an upgrade knows what changed, with no source fetched again.
 */
export class ContentStore {
  constructor(
    private readonly transport: Transport,
    private readonly namespace: string,
  ) {}

  async save(
    owner: Owner,
    content: string,
    objects: readonly KubeObject[],
    signal: AbortSignal,
  ): Promise<void> {
    const packed = await promisify(gzip)(JSON.stringify(objects));
    const parts = Math.ceil(packed.length / PART_BYTES);
    for (let part = 0; part < parts; part++) {
      const metadata = {
        ...this.nameOf(owner, content, part),
        labels: { [BUNDLE_LABEL]: owner.name, [CONTENT_LABEL]: content, [PARTS_LABEL]: String(parts) },
        ownerReferences: [
          { apiVersion: API_VERSION, kind: 'BundleDeployment', name: owner.name, uid: owner.uid },
        ],
      };
      const data = {
        content: packed.subarray(part * PART_BYTES, (part + 1) * PART_BYTES).toString('base64'),
      };
      await this.put({ apiVersion: 'v1', kind: 'Secret', type: CONTENT_LABEL, metadata, data }, signal).catch(
        (error: unknown) => {
          const { message } = new ObjectError(
            'write',
            { apiVersion: 'v1', kind: 'Secret', ...metadata },
            error,
          );
          throw new Error(`cannot store the bundle's content: ${message}`);
        },
      );
    }
  }

  /** Undefined if any part of it has been deleted or damaged. */
  async load(owner: Owner, content: string, signal: AbortSignal): Promise<KubeObject[] | undefined> {
    const chunks: Buffer[] = [];
    for (let parts = 1; chunks.length < parts;) {
      const path = pathOf(SECRETS, this.nameOf(owner, content, chunks.length));
      const secret = await this.send({ path, signal }).catch(ignoreNotFound);
      if (!secret) return undefined;
      parts = numberAt(secret, 'metadata', 'labels', PARTS_LABEL) ?? 1;
      chunks.push(Buffer.from(stringAt(secret, 'data', 'content') ?? '', 'base64'));
    }
    return promisify(gunzip)(Buffer.concat(chunks))
      .then((json) => JSON.parse(json.toString()) as KubeObject[])
      .catch(() => undefined);
  }

  /** Deletes every version but one, or with none given, all. */
  async discard(owner: Owner, except: string | undefined, signal: AbortSignal): Promise<void> {
    const labelSelector = `${BUNDLE_LABEL}=${owner.name}${except ? `,${CONTENT_LABEL}!=${except}` : ''}`;
    const path = pathOf(SECRETS, { namespace: this.namespace });
    await this.send({ method: 'DELETE', path, query: { labelSelector }, signal }).catch((error: unknown) => {
      throw new Error(`cannot delete the stored content of earlier versions: ${messageOf(error)}`);
    });
  }

  private nameOf(owner: Owner, content: string, part: number): { namespace: string; name: string } {
    return { namespace: this.namespace, name: `${CONTROLLER_NAME}.${owner.name}.${content}.${part}` };
  }

  private async put(secret: KubeObject, signal: AbortSignal): Promise<void> {
    const request: Request = {
      method: 'PATCH',
      path: pathOf(SECRETS, secret.metadata),
      query: { fieldManager: CONTROLLER_NAME, force: true },
      headers: { ...APPLY_PATCH, ...METADATA_ONLY },
      body: secret,
      signal,
    };
    await retry(() => createIn(this.transport, this.namespace, request), {
      attempts: 4,
      when: isTransient,
      signal,
    });
  }

  private send(request: Request): Promise<KubeObject> {
    return retry(() => this.transport.json<KubeObject>(request), {
      attempts: 4,
      when: isTransient,
      signal: request.signal,
    });
  }
}
