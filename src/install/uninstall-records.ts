import { parseJson, recordsAt, stringAt } from '../api/json.js';
import { CONTROLLER_NAME, GROUP } from '../api/names.js';
import { groupKindOf } from '../api/object.js';
import { ignoreNotFound, ignoring } from '../kube/errors.js';
import { listAll } from '../kube/list.js';
import { applyIn } from '../kube/namespace.js';
import { CONFIG_MAPS, pathOf } from '../kube/resource.js';
import { sendWithRetry } from '../kube/send.js';
import type { Transport } from '../kube/transport.js';
import type { Kind } from './order.js';

const BUNDLE_LABEL = `${GROUP}/uninstall-of`;

/** What it takes to find and delete a bundle's objects once its BundleDeployment, and so its inventory, is gone. */
export interface UninstallRecord {
  /** Of the BundleDeployment. */
  uid: string;
  created: string;
  deleteAll: boolean;
  kinds: Kind[];
}

/** One of each kind, in whichever version comes last. */
export function kindsOf(refs: readonly Kind[]): Kind[] {
  const kinds = refs.map(({ apiVersion, kind }) => ({ apiVersion, kind }));
  return [...new Map(kinds.map((kind) => [groupKindOf(kind), kind])).values()];
}

/**
 * Keeps one ConfigMap for each installed bundle in the controller's namespace. A finalizer would do the same job, but
 * would make the deletion of a bundle, or of the CRD, hang for as long as no controller runs.
 */
export class UninstallRecords {
  constructor(
    private readonly transport: Transport,
    private readonly namespace: string,
  ) {}

  async save(
    bundle: string,
    { kinds, deleteAll, ...identity }: UninstallRecord,
    signal: AbortSignal,
  ): Promise<void> {
    const body = {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: nameFor(bundle), labels: { [BUNDLE_LABEL]: bundle } },
      data: { ...identity, deleteAll: String(deleteAll), kinds: JSON.stringify(kinds) },
    };
    await applyIn(this.transport, this.namespace, { path: this.pathFor(bundle), body, signal });
  }

  /** `discard` deletes the record. It rejects if the record has been written again since, so that the caller starts over. */
  async load(
    bundle: string,
    signal: AbortSignal,
  ): Promise<(UninstallRecord & { discard(): Promise<void> }) | undefined> {
    const request = { path: this.pathFor(bundle), signal };
    const found = await sendWithRetry(this.transport, request).catch(ignoreNotFound);
    if (!found) return undefined;
    const text = (key: string): string => stringAt(found, 'data', key) ?? '';
    const body = { preconditions: { resourceVersion: found.metadata.resourceVersion } };
    return {
      uid: text('uid'),
      created: text('created'),
      deleteAll: text('deleteAll') === 'true',
      kinds: recordsAt(parseJson(text('kinds'))).map((each) => ({
        apiVersion: stringAt(each, 'apiVersion') ?? '',
        kind: stringAt(each, 'kind') ?? '',
      })),
      discard: async () => {
        await sendWithRetry(this.transport, { method: 'DELETE', ...request, body }).catch(ignoreNotFound);
      },
    };
  }

  /** The names of the bundles that have a record. */
  async bundles(signal: AbortSignal): Promise<string[]> {
    const { transport, namespace } = this;
    const collection = { resource: CONFIG_MAPS, namespace, labelSelector: BUNDLE_LABEL, metadataOnly: true };
    // A role that may not read records could not have written any.
    const records = await listAll(transport, collection, signal).catch(ignoring(403));
    return (records ?? []).flatMap(({ metadata }) => metadata.labels?.[BUNDLE_LABEL] || []);
  }

  private pathFor(bundle: string): string {
    return pathOf(CONFIG_MAPS, { namespace: this.namespace, name: nameFor(bundle) });
  }
}

function nameFor(bundle: string): string {
  return `${CONTROLLER_NAME}.${bundle}.uninstall`;
}
