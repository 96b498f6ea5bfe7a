import { silenceEnd } from '../../api/bundle.js';
import { groupBy } from '../../api/group-by.js';
import { BUNDLE_DEPLOYMENTS, UNINSTALLED_ANNOTATION } from '../../api/names.js';
import type { KubeObject } from '../../api/object.js';
import { discoveredFrom } from '../../discovery/bundles.js';
import type { DiscoveryResult, FindOptions } from '../../discovery/find.js';
import { isRemoved } from '../../discovery/removal.js';
import { timestampInSeconds } from '../../health/time.js';
import { atMost } from '../../kube/backoff.js';
import { ignoreNotFound } from '../../kube/errors.js';
import { ListReader } from '../../kube/list-reader.js';
import { pathOf } from '../../kube/resource.js';
import { patchRequest } from '../../kube/send.js';
import { toBundle, type Bundle } from '../../monitor/bundle.js';
import type { Dependencies } from '../dependencies.js';

/** How long to wait for the API server to say whether an application is gone, and when to ask again if it has not. */
const REMOVAL_DEADLINE_MS = 5000;
const REMOVAL_RETRY_MS = 15_000;
/** How long a bundle with a user's edits waits for its application to be installed again. */
const KEEP_EDITS_MS = 86_400_000;

function hasEdits({ metadata, spec }: Bundle, now: number): boolean {
  return Object.keys(spec.health ?? {}).length > 0 || silenceEnd(metadata, now) !== undefined;
}

/** One bundle of each namespace, then a second of each, and so on, so that a namespace with many holds up no other. */
function byTurns(bundles: ReadonlyMap<string, Bundle>): [string, Bundle][] {
  return [...groupBy(bundles, ([, bundle]) => discoveredFrom(bundle)?.namespace ?? '').values()]
    .flatMap((entries) => [...entries.entries()])
    .sort(([a], [b]) => a - b)
    .map(([, entry]) => entry);
}

/** Deletes the bundles of applications that discovery no longer finds, once it is sure that they were uninstalled. */
export class Removals {
  /** Bundles that were checked in exactly this state, and whose objects are still there without their record. */
  readonly remaining = new WeakSet<Bundle>();

  constructor(
    private readonly deps: Dependencies,
    /** Asks for another search. */
    private readonly schedule: () => void,
  ) {}

  /** Asking about each can be slow, and new applications must not wait for all of that. False if the time ran out. */
  async removeAll(
    unfound: ReadonlyMap<string, Bundle>,
    result: DiscoveryResult,
    options: FindOptions,
    attempt: (step: () => Promise<void>) => Promise<void>,
  ): Promise<boolean> {
    const { clock } = this.deps;
    const until = clock.monotonic() + REMOVAL_DEADLINE_MS;
    for (const [id, bundle] of byTurns(unfound))
      if (clock.monotonic() < until) await attempt(() => this.remove(bundle, result, id, options));
    return clock.monotonic() < until;
  }

  private async remove(
    bundle: Bundle,
    { passedOver, unread }: DiscoveryResult,
    id: string,
    options: FindOptions,
  ): Promise<void> {
    const { name, uid, resourceVersion, deletionTimestamp, annotations } = bundle.metadata;
    const { moment } = options;
    const keptSince = annotations?.[UNINSTALLED_ANNOTATION];
    const isKept =
      keptSince !== undefined && Date.parse(keptSince) > 0 && !moment.hasLasted(keptSince, KEEP_EDITS_MS);
    const unsure = unread.has(discoveredFrom(bundle)?.source ?? '') || this.remaining.has(bundle) || isKept;
    if (deletionTimestamp || (unsure && !passedOver.has(id))) return;
    const removed = passedOver.has(id) || (await this.isRemoved(bundle, options));
    if (!removed) {
      this.remaining.add(bundle);
      // The status of a failing bundle changes as its objects go. One whose alarm is being held has no such change.
      if (removed === undefined || !['Broken', 'Impaired'].includes(bundle.status?.health?.state ?? ''))
        this.deps.clock.after(REMOVAL_RETRY_MS, () => this.remaining.delete(bundle) && this.schedule());
      if (this.deps.bundles.get(name) !== bundle) this.schedule();
      return;
    }
    const path = pathOf(BUNDLE_DEPLOYMENTS, { name });
    if (!passedOver.has(id) && keptSince === undefined && hasEdits(bundle, moment.now)) {
      const metadata = { uid, annotations: { [UNINSTALLED_ANNOTATION]: timestampInSeconds(moment.now) } };
      await this.deps.transport.json(patchRequest(path, { metadata })).catch(ignoreNotFound);
      return this.deps.log.info({ name }, 'uninstalled; its bundle is kept for its edits');
    }
    const body = { preconditions: { uid, resourceVersion } };
    await this.deps.transport.json({ method: 'DELETE', path, body }).catch(ignoreNotFound);
    this.deps.log.info({ name }, 'no longer discovered');
  }

  /** Asks the API server, since a watch may be behind. Undefined if it does not tell in time. */
  private async isRemoved(
    { metadata: { name } }: Bundle,
    options: FindOptions,
  ): Promise<boolean | undefined> {
    const { transport, mapper, helmRecords } = this.deps;
    const ask = async (): Promise<boolean | undefined> => {
      // The answer rests on the inventory, and that of another shard's bundle is not cached.
      const stored = await transport
        .json<KubeObject>({ path: pathOf(BUNDLE_DEPLOYMENTS, { name }) })
        .catch(ignoreNotFound);
      const bundle = stored && toBundle(stored, undefined);
      return bundle && isRemoved(bundle, new ListReader(transport, false, mapper), helmRecords, options);
    };
    return atMost(this.deps.clock, REMOVAL_DEADLINE_MS, ask());
  }
}
