import { API_VERSION } from '../../src/api/names.js';
import type { KubeObject, ObjectRef } from '../../src/api/object.js';
import { retry } from '../../src/kube/backoff.js';
import { ConnectionError, hasCode, ignoreNotFound } from '../../src/kube/errors.js';
import { APPLY_PATCH, MERGE_PATCH, pathOf } from '../../src/kube/resource.js';
import type { Request } from '../../src/kube/transport.js';
import type { TestCluster } from './cluster.js';

export type Kind = Pick<ObjectRef, 'apiVersion' | 'kind'>;

export const BUNDLE: Kind = { apiVersion: API_VERSION, kind: 'BundleDeployment' };

export function resourceOf({ apiVersion, kind }: Kind) {
  return { apiVersion, kind, plural: `${kind.toLowerCase()}s`, namespaced: true };
}

function pathTo(object: KubeObject, subresource = '') {
  return pathOf(resourceOf(object), object.metadata) + subresource;
}

/** For `.catch()`: someone else got there first. */
export function ignoreRace(error: unknown): undefined {
  if (!hasCode(error, 404, 409)) throw error;
}

/** The test's own way to the API server, which passes no proxy and waits out a restart. */
export class Admin {
  private readonly inFlight = new Set<Promise<unknown>>();
  private restarted?: Promise<void>;

  constructor(private readonly cluster: TestCluster) {}

  async send<T = KubeObject>(request: Request): Promise<T> {
    while (this.restarted) await this.restarted;
    // A kept-alive connection may be to a server that has since been killed.
    const when = (error: unknown) => error instanceof ConnectionError;
    const reply = retry(() => this.cluster.transport.json<T>(request), { attempts: 3, when });
    this.inFlight.add(reply);
    return reply.finally(() => this.inFlight.delete(reply));
  }

  /** No request of the test's is cut short, so it always knows what it has done. */
  async restartApiServer(): Promise<void> {
    this.restarted = Promise.allSettled(this.inFlight).then(async () => {
      await this.cluster.stopApiServer();
      await this.cluster.startApiServer();
    });
    await this.restarted.finally(() => (this.restarted = undefined));
  }

  get(object: KubeObject) {
    return this.send({ path: pathTo(object) }).catch(ignoreNotFound);
  }

  async list(kind: Kind, namespace?: string, labelSelector?: string): Promise<KubeObject[]> {
    const request = { path: pathOf(resourceOf(kind), { namespace }), query: { labelSelector } };
    const list = await this.send<{ items: KubeObject[] }>(request).catch(ignoreNotFound);
    return (list?.items ?? []).map((item) => ({ ...item, ...kind }));
  }

  create(body: KubeObject) {
    return this.send({
      method: 'POST',
      path: pathOf(resourceOf(body), { ...body.metadata, name: '' }),
      body,
    });
  }

  apply(body: KubeObject) {
    const query = { fieldManager: 'test', force: true };
    return this.send({ method: 'PATCH', path: pathTo(body), query, headers: APPLY_PATCH, body });
  }

  patch(object: KubeObject, body: object, subresource?: string) {
    return this.send({ method: 'PATCH', path: pathTo(object, subresource), headers: MERGE_PATCH, body });
  }

  /** An object that was read from the cluster is deleted only if it has not changed since. */
  delete(object: KubeObject) {
    const body = { preconditions: { resourceVersion: object.metadata.resourceVersion } };
    return this.send({ method: 'DELETE', path: pathTo(object), body });
  }
}
