import { isDeepStrictEqual } from 'node:util';
import { BUNDLE_DEPLOYMENTS } from '../../api/names.js';
import { messageOf } from '../../api/text.js';
import { toBundle, type Bundle } from '../../controllers/bundles.js';
import { hasCode } from '../../kube/errors.js';
import { Informer } from '../../kube/informer.js';
import type { Transport } from '../../kube/transport.js';

/** A starting API server briefly forbids everything and knows no CRDs. */
const GRACE_MS = 5000;

export type Stored =
  | { state: 'loading' | 'absent' | 'forbidden' }
  | { state: 'ready'; bundles: Bundle[]; /** Why they are no longer being followed. */ stale?: string };

function touches({ spec, status }: Bundle, wanted: string): boolean {
  const { installNamespace, observe = {} } = spec;
  const named = [observe.helmRelease, observe.selector, observe.unmanaged, ...(observe.objects ?? [])];
  const places = [status, ...named, ...(status?.inventory ?? [])];
  return installNamespace === wanted || places.some((place) => place?.namespace === wanted);
}

/** The cluster's BundleDeployments, or those that have something in one namespace. */
export class StoredBundles {
  /** When a status was last seen to be written, on the monotonic clock. */
  writtenAt = -Infinity;
  private readonly informer: Informer<Bundle>;
  private failure?: { error: unknown; refusedSince: number };

  constructor(
    transport: Transport,
    private readonly namespace: string | undefined,
    onChange: () => void,
  ) {
    this.informer = new Informer({
      transport,
      resource: BUNDLE_DEPLOYMENTS,
      keep: toBundle,
      onError: (_, error) => {
        const refusedSince = hasCode(error, 403, 404)
          ? Math.min(this.failure?.refusedSince ?? Infinity, performance.now())
          : Infinity;
        this.failure = { error, refusedSince };
        onChange();
      },
    });
    this.informer.onSynced(onChange);
    this.informer.onChange((_, before, after) => {
      if (before && after && !isDeepStrictEqual(before.status, after.status))
        this.writtenAt = performance.now();
      onChange();
    });
    this.informer.start();
  }

  current(): Stored {
    const { informer, namespace } = this;
    if (informer.connectedSince < Infinity) this.failure = undefined;
    const { error, refusedSince = Infinity } = this.failure ?? {};
    if (performance.now() - refusedSince >= (informer.synced ? GRACE_MS : 0))
      return { state: hasCode(error, 403) ? 'forbidden' : 'absent' };
    if (!informer.synced && !error) return { state: 'loading' };
    const bundles = [...informer.values()].filter((bundle) => !namespace || touches(bundle, namespace));
    return { state: 'ready', bundles, stale: error === undefined ? undefined : messageOf(error) };
  }

  stop(): void {
    this.informer.stop();
  }
}
