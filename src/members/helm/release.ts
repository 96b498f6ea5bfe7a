import PQueue from 'p-queue';
import type { KubeObject, Query } from '../../api/object.js';
import { messageOf } from '../../api/text.js';
import type { Observe } from '../../api/types.js';
import { backoff, pause, retryTransient } from '../../kube/backoff.js';
import { LOADING, type Reader, type Unread } from '../../kube/reader.js';
import { pathOf, SECRETS } from '../../kube/resource.js';
import type { MemberList, MemberSource } from '../member-list.js';
import { readHelmRecord, type HelmRecord } from './record.js';

/** At start-up every release is wanted at once, and each takes up to 64 MiB while it is being read. */
const reads = new PQueue({ concurrency: 8 });

type ReleaseState =
  Unread | { state: 'absent' } | { state: 'ready'; record: HelmRecord; wasDeployed?: boolean };

/** Helm keeps one Secret for each revision of a release. */
function releaseQuery({ name, namespace }: NonNullable<Observe['helmRelease']>): Query {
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

/** The objects of a Helm release. The reader gives only its Secrets' labels; the latest record is read once per change. */
export class HelmReleaseSource implements MemberSource {
  private current?: { version: string | undefined; abort: AbortController; state: ReleaseState };

  constructor(private readonly reader: Reader) {}

  list({ helmRelease }: Observe, members: MemberList): void {
    if (!helmRelease) return this.close();
    const name = `Helm release ${helmRelease.namespace}/${helmRelease.name}`;
    const listedIn = releaseQuery(helmRelease);
    const release = this.read(listedIn, name);
    if (release.state === 'ready') {
      const { version: revision, result, objects } = release.record;
      const upgradeFailed = result.outcome === 'Failed' && release.wasDeployed;
      members.record = {
        state: 'ready',
        revision,
        upgradeFailed,
        result: upgradeFailed ? { ...result, outcome: 'Impaired' } : result,
      };
      for (const { ref, expires } of objects)
        members.add(ref, { ...members.findByName(ref), listedIn }, expires ? { expires } : undefined);
    } else if (release.state === 'absent') {
      members.record = { state: 'absent', name };
    } else {
      members.record = { state: 'unread' };
      members.keepPrevious(name, release);
    }
  }

  close(): void {
    this.current?.abort.abort();
    this.current = undefined;
  }

  private read(query: Query, name: string): ReleaseState {
    const snapshot = this.reader.read(query);
    if (snapshot.state !== 'ready') return snapshot;
    const secret = latest(snapshot.objects);
    const { cluster } = this.reader;
    if (!cluster || !secret || secret.metadata.labels?.status?.startsWith('uninstall')) {
      this.close();
      return { state: 'absent' };
    }
    const { status, version: revision } = secret.metadata.labels ?? {};
    // Helm writes a revision's successor before it marks it as superseded.
    if (status === 'superseded')
      return {
        state: 'failed',
        message: `revision ${revision} is superseded, and the record of the next is gone`,
      };
    const version = secret.metadata.resourceVersion;
    if (!this.current || this.current.version !== version) {
      this.close();
      this.current = { version, abort: new AbortController(), state: LOADING };
      void load(this.current, cluster, secret, name);
    }
    const { state } = this.current;
    const wasDeployed = snapshot.objects.some(({ metadata }) =>
      ['deployed', 'superseded'].includes(metadata.labels?.status ?? ''),
    );
    return state.state === 'ready' ? { ...state, wasDeployed } : state;
  }
}

/** Reads a record into `into.state`, and keeps trying until that succeeds or is aborted. */
async function load(
  into: { abort: AbortController; state: ReleaseState },
  cluster: NonNullable<Reader['cluster']>,
  { metadata }: KubeObject,
  name: string,
): Promise<void> {
  const { signal } = into.abort;
  const request = { path: pathOf(SECRETS, metadata), signal };
  const read = async (): Promise<HelmRecord> =>
    readHelmRecord(await cluster.transport.json(request), name, cluster.discovery, signal);
  for (let failures = 1; !signal.aborted; failures++) {
    into.state = await retryTransient(() => reads.add(read, { signal }), signal).then(
      (record) => ({ state: 'ready', record }),
      (error: unknown) => ({ state: 'failed', message: messageOf(error) }),
    );
    if (!signal.aborted) cluster.notify(`${name} was read`);
    if (into.state.state === 'ready') return;
    await pause(backoff(failures, 1000, 60_000), signal);
  }
}
