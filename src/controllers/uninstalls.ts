import { BUNDLE_DEPLOYMENTS } from '../api/names.js';
import { discoveredFrom } from '../discovery/bundles.js';
import { isRemoved } from '../discovery/removal.js';
import { ignoreNotFound } from '../kube/errors.js';
import type { Informer } from '../kube/informer.js';
import { ListReader } from '../kube/list-reader.js';
import { pathOf } from '../kube/resource.js';
import type { Bundle } from './bundles.js';
import type { Shared } from './caches.js';

/** A bundle that is due for deletion raises no alarm for this long. If it is still there then, it tells the truth. */
export const REMOVAL_MS = 60_000;

export function handWrittenIn(bundles: Informer<Bundle>): Bundle[] {
  return [...bundles.values()].filter(
    (bundle) => !discoveredFrom(bundle) && !bundle.metadata.deletionTimestamp,
  );
}

/** Tells an uninstall from an outage, for discovered bundles. Every shard needs that, wherever discovery runs. */
export class Uninstalls {
  /** An alarm was held back, so a bundle is due for deletion. */
  onFound?: () => void;
  /** By uid: since when one of our bundles has been known to be due for deletion, on the monotonic clock. */
  private readonly removed = new Map<string | undefined, number>();

  constructor(private readonly shared: Shared) {
    shared.bundles.onChange((_name, before, after) => after ?? this.removed.delete(before?.metadata.uid));
  }

  /**
   * Whether a bundle that is about to turn Broken is only being uninstalled. The deletion of its objects can arrive before
   * anything that says so, and therefore the API server is asked.
   */
  async isUninstalled(bundle: Bundle): Promise<boolean> {
    if (!discoveredFrom(bundle) || !(await this.confirm(bundle))) return false;
    this.onFound?.();
    return performance.now() - (this.removed.get(bundle.metadata.uid) ?? 0) < REMOVAL_MS;
  }

  /** Asks the API server whether the bundle is due for deletion. */
  async confirm(bundle: Bundle): Promise<boolean> {
    const { transport, discovery, bundles, allBundles } = this.shared;
    const { name, uid } = bundle.metadata;
    const isOwn = bundles.get(name) !== undefined;
    // The answer rests on the inventory, and that of another shard's bundle is not cached.
    const fullObject =
      bundles.get(name) ??
      (await transport.json<Bundle>({ path: pathOf(BUNDLE_DEPLOYMENTS, { name }) }).catch(ignoreNotFound));
    const handWritten = handWrittenIn(allBundles.synced ? allBundles : bundles);
    const removed =
      !fullObject || (await isRemoved(fullObject, new ListReader(transport, false, discovery), handWritten));
    if (removed && isOwn) this.removed.set(uid, this.removed.get(uid) ?? performance.now());
    else this.removed.delete(uid);
    return removed;
  }
}
