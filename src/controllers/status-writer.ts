import { isDeepStrictEqual } from 'node:util';
import type { KubeObject } from '../api/object.js';
import { OBJECT_BYTES, storedForm } from '../api/stored-status.js';
import { messageOf } from '../api/text.js';
import type { BundleStatus } from '../api/types.js';
import { retry } from '../kube/backoff.js';
import { hasCode, isTransient } from '../kube/errors.js';
import { jsonPatch } from '../kube/json-patch.js';
import { Lanes } from '../kube/lanes.js';
import { mergePatch } from '../kube/merge-patch.js';
import type { Informer } from '../kube/informer.js';
import { JSON_PATCH, MERGE_PATCH, METADATA_ONLY, pathOf } from '../kube/resource.js';
import { patchRequest } from '../kube/send.js';
import type { Transport } from '../kube/transport.js';
import type { Bundle } from '../monitor/bundle.js';

/** An install must leave this much for the verdicts on what it installs. */
const VERDICT_BYTES = 8 * 1024;

function roomFor({ specBytes = 0, metadataBytes = 0 }: Bundle): number {
  return OBJECT_BYTES - specBytes - metadataBytes;
}

/** A bundle's spec leaves no room for the list of its objects. */
class NoRoomError extends Error {}

/** The status was not written, because the bundle had changed. */
class Overtaken extends Error {}

/** The installer's record could not be stored. That is no fault of the bundle. */
export class RecordError extends Error {}

/**
 * The one writer of BundleDeployment statuses. Each write has the resourceVersion as its precondition, so neither
 * loop, and no former leader, can overwrite what it has not seen.
 */
export class StatusWriter {
  /** A bundle's writes run one at a time. */
  private readonly turns = new Lanes(1);

  constructor(
    private readonly transport: Transport,
    private readonly bundles: Informer<Bundle>,
  ) {}

  get isBusy(): boolean {
    return !this.turns.isIdle;
  }

  /** Writes a status that was worked out from exactly this state of the bundle. False if the bundle has changed. */
  async replace(bundle: Bundle, status: BundleStatus): Promise<boolean> {
    try {
      await this.turns.add(bundle.metadata.name, () => this.write(bundle, status));
      return true;
    } catch (error) {
      if (error instanceof Overtaken) return false;
      throw error;
    }
  }

  /**
   * Applies a change to the latest status, and returns the result. If nothing changes, the bundle is still read from
   * the API server, because the caller acts on the result and a new leader's cache may be out of date.
   */
  async amend(
    bundle: Bundle,
    change: (status: BundleStatus) => BundleStatus,
    signal: AbortSignal,
  ): Promise<BundleStatus> {
    const attempt = async (): Promise<BundleStatus> => {
      signal.throwIfAborted();
      const current = this.bundles.get(bundle.metadata.name);
      if (!current || current.metadata.uid !== bundle.metadata.uid) throw new Error('the bundle is gone');
      // JSON drops undefined fields, as the server will.
      const status = JSON.parse(JSON.stringify(change(current.status ?? {}))) as BundleStatus;
      const grows = (status.inventory?.length ?? 0) > (current.status?.inventory?.length ?? 0);
      if (grows && !storedForm(status, roomFor(current) - VERDICT_BYTES).fits)
        throw new NoRoomError(
          "the BundleDeployment and the list of its objects are over etcd's limit of 1.5 MiB; split the bundle, or use a source that is not inline",
        );
      await (isDeepStrictEqual(status, current.status) ? this.verify(current) : this.write(current, status));
      return status;
    };
    const when = (error: unknown): boolean => error instanceof Overtaken || isTransient(error);
    try {
      return await retry(() => this.turns.add(bundle.metadata.name, attempt), { attempts: 8, when, signal });
    } catch (error) {
      if (error instanceof NoRoomError) throw error;
      throw new RecordError(`cannot write the status: ${messageOf(error)}`);
    }
  }

  /** Reads the bundle from the API server, in full, and brings the cache up to date with it. */
  async reread(bundle: Bundle): Promise<KubeObject | undefined> {
    const { name } = bundle.metadata;
    const path = pathOf(this.bundles.resource, { name });
    const fresh = await this.transport.json<KubeObject>({ path }).catch((error: unknown): undefined => {
      if (!hasCode(error, 404)) throw error;
      // A 404 that names no object may be a proxy's, and says nothing about the bundle.
      if (error.objectName === name) this.bundles.markDeleted(bundle);
    });
    if (fresh) this.bundles.update(fresh);
    return fresh;
  }

  private async verify(bundle: Bundle): Promise<void> {
    const fresh = await this.reread(bundle);
    if (!fresh) throw new Error('the bundle is gone');
    if (fresh.metadata.resourceVersion !== bundle.metadata.resourceVersion)
      throw new Overtaken('the bundle keeps changing');
  }

  private async write(bundle: Bundle, status: BundleStatus): Promise<void> {
    if (this.bundles.get(bundle.metadata.name) !== bundle) throw new Overtaken('the bundle keeps changing');
    try {
      const { stored } = storedForm(status, roomFor(bundle));
      const abridged = stored !== status;
      const { metadata } = await this.patch(bundle, stored, abridged || bundle.abridged === true);
      // The precondition held, so this is what the server has, and the next pass need not wait for the watch.
      this.bundles.update({ ...bundle, metadata, status, abridged });
    } catch (error) {
      if (!hasCode(error, 404, 409)) throw error;
      await this.reread(bundle);
      throw new Overtaken(error.message);
    }
  }

  /**
   * Sends only what has changed, so that an alarm is a small request however long the inventory is.
   * A status that is stored in a smaller form is sent `whole`.
   */
  private async patch(bundle: Bundle, status: BundleStatus, whole: boolean): Promise<KubeObject> {
    const { name, resourceVersion } = bundle.metadata;
    const path = `${pathOf(this.bundles.resource, { name })}/status`;
    const send = (type: typeof JSON_PATCH, body: object): Promise<KubeObject> =>
      this.transport.json({ ...patchRequest(path, body), headers: { ...type, ...METADATA_ONLY } });
    const precondition = { op: 'replace', path: '/metadata/resourceVersion', value: resourceVersion };
    try {
      const changes = jsonPatch(whole ? undefined : bundle.status, status, '/status');
      return await send(JSON_PATCH, [precondition, ...changes]);
    } catch (error) {
      if (!hasCode(error, 422)) throw error;
      // A path is missing: the bundle has changed, or an older CRD dropped a field. A merge patch copes with both.
      return send(MERGE_PATCH, { metadata: { resourceVersion }, status: mergePatch(bundle.status, status) });
    }
  }
}
