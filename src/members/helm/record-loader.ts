import type { KubeObject } from '../../api/object.js';
import { messageOf } from '../../api/text.js';
import { backoff, pause, retryTransient } from '../../kube/backoff.js';
import { LOADING, type Reader, type Unread } from '../../kube/reader.js';
import { CONFIG_MAPS, pathOf, SECRETS } from '../../kube/resource.js';
import { ReadQueue } from './read-queue.js';
import { readHelmRecord, type HelmRecord } from './record.js';

const reads = new ReadQueue();

export type RecordState = Unread | { state: 'ready'; record: HelmRecord };

interface Load {
  abort: AbortController;
  state: RecordState;
}

/** A reader gives only the labels of a release's revisions. This reads each one in full, once for each change to it. */
export class RecordLoader {
  private loads = new Map<string, Load>();

  constructor(private readonly cluster: Reader['cluster']) {}

  /** The records of these revisions. Those of any others are forgotten. */
  read(revisions: readonly KubeObject[], release = ''): RecordState[] {
    const wanted = new Map<string, Load>();
    for (const revision of revisions) {
      const key = `${revision.metadata.uid}/${revision.metadata.resourceVersion}`;
      const load = this.loads.get(key) ?? { abort: new AbortController(), state: LOADING };
      if (!this.loads.delete(key)) void this.load(load, revision, release);
      wanted.set(key, load);
    }
    for (const { abort } of this.loads.values()) abort.abort();
    this.loads = wanted;
    return [...wanted.values()].map(({ state }) => state);
  }

  /** Keeps trying until it succeeds or is aborted. */
  private async load(into: Load, { kind, metadata }: KubeObject, release: string): Promise<void> {
    const { cluster } = this;
    if (!cluster)
      return void (into.state = { state: 'failed', message: 'it takes a cluster to read a release' });
    const { signal } = into.abort;
    const request = { path: pathOf(kind === 'Secret' ? SECRETS : CONFIG_MAPS, metadata), signal };
    const read = async (): Promise<HelmRecord> =>
      readHelmRecord(await cluster.transport.json(request), release, cluster.discovery, signal);
    for (let failures = 1; !signal.aborted; failures++) {
      into.state = await retryTransient(() => reads.add(read, signal), signal).then(
        (record) => ({ state: 'ready', record }),
        (error: unknown) => ({ state: 'failed', message: messageOf(error) }),
      );
      if (!signal.aborted) cluster.notify(`${release} was read`);
      if (into.state.state === 'ready') return;
      await pause(backoff(failures, 1000, 60_000), signal);
    }
  }
}
