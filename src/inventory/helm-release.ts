import PQueue from 'p-queue';
import type { KubeObject } from '../api/object.js';
import { messageOf } from '../api/text.js';
import { backoff, pause, retryTransient } from '../kube/backoff.js';
import type { Subscriptions } from '../kube/cache/object-cache.js';
import type { CacheQuery } from '../kube/cache/view.js';
import type { Discovery } from '../kube/discovery.js';
import { pathOf, SECRETS } from '../kube/resource.js';
import type { Transport } from '../kube/transport.js';
import { readHelmRecord, type HelmRecord } from './helm-record.js';

/** At start-up every release is wanted at once, and each takes up to 64 MiB while it is being read. */
const reads = new PQueue({ concurrency: 8 });

export interface ReleaseName {
  name: string;
  namespace: string;
}

export type ReleaseState =
  | { state: 'loading' }
  | { state: 'failed'; message: string }
  | { state: 'absent' }
  | { state: 'ready'; record: HelmRecord };

export function describeRelease({ name, namespace }: ReleaseName): string {
  return `Helm release ${namespace}/${name}`;
}

/** Helm keeps one Secret for each revision of a release. */
export function releaseQuery({ name, namespace }: ReleaseName): CacheQuery {
  return {
    group: '',
    version: 'v1',
    kind: 'Secret',
    namespace,
    selector: { matchLabels: { owner: 'helm', name } },
  };
}

function latest(secrets: readonly KubeObject[]): KubeObject | undefined {
  const revision = (secret: KubeObject): number => Number(secret.metadata.labels?.version) || 0;
  return secrets.toSorted((a, b) => revision(a) - revision(b)).at(-1);
}

/** Follows one release. The watch gives only its Secrets' labels; the latest record is read once per change. */
export class HelmRelease {
  private current?: { version: string | undefined; abort: AbortController; state: ReleaseState };

  constructor(
    private readonly clients: { transport: Transport; discovery: Discovery },
    private readonly subscriptions: Subscriptions,
    private readonly notify: () => void,
  ) {}

  read(release: ReleaseName): ReleaseState {
    const snapshot = this.subscriptions.read(releaseQuery(release));
    if (snapshot.state !== 'ready') return snapshot;
    const secret = latest(snapshot.objects);
    if (!secret || secret.metadata.labels?.status?.startsWith('uninstall')) {
      this.close();
      return { state: 'absent' };
    }
    const version = secret.metadata.resourceVersion;
    if (!this.current || this.current.version !== version) {
      this.close();
      this.current = { version, abort: new AbortController(), state: { state: 'loading' } };
      void this.load(this.current, secret, describeRelease(release));
    }
    return this.current.state;
  }

  close(): void {
    this.current?.abort.abort();
    this.current = undefined;
  }

  private async load(
    into: NonNullable<HelmRelease['current']>,
    { metadata }: KubeObject,
    name: string,
  ): Promise<void> {
    const { transport, discovery } = this.clients;
    const { signal } = into.abort;
    const read = async (): Promise<HelmRecord> =>
      readHelmRecord(
        await transport.json({ path: pathOf(SECRETS, metadata), signal }),
        name,
        discovery,
        signal,
      );
    for (let failures = 1; !signal.aborted; failures++) {
      into.state = await retryTransient(() => reads.add(read, { signal }), signal).then(
        (record) => ({ state: 'ready', record }),
        (error: unknown) => ({ state: 'failed', message: messageOf(error) }),
      );
      if (!signal.aborted) this.notify();
      if (into.state.state === 'ready') return;
      await pause(backoff(failures, 1000, 60_000), signal);
    }
  }
}
