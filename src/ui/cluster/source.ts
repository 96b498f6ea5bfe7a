import { isDeepStrictEqual } from 'node:util';
import type { Bundle } from '../../controllers/bundles.js';
import { hasCode } from '../../kube/errors.js';
import type { Transport } from '../../kube/transport.js';
import type { ClusterFlags } from '../../report/commands.js';
import type { Overview, Provenance } from '../protocol.js';
import type { Source } from '../stream.js';
import { overviewOf, type Shown } from '../views/overview.js';
import { Applications } from './applications.js';
import { Audit } from './audit.js';
import { Judge } from './judge.js';
import { blindSpots, discoveryNotices, stoppedController, UNSEEN_CONTROLLER } from './notices.js';
import { OpenBundle } from './open-bundle.js';
import { Pulse } from './pulse.js';
import { StoredBundles } from './stored.js';
import { Watches } from './watches.js';

export interface SourceOptions {
  transport: Transport;
  /** Every namespace if absent. */
  namespace?: string;
  /** Where the controller's Lease is. */
  controllerNamespace: string;
  flags: ClusterFlags;
}

interface Choice extends Provenance {
  shown: Shown[];
}

const REFRESH_MS = 100;
/** Some changes come from time alone, such as a Lease that is not renewed. */
const IDLE_REFRESH_MS = 400;

/** Decides, from moment to moment, whether to show stored statuses or to judge live. */
export class ClusterSource implements Source {
  private readonly life = new AbortController();
  private readonly pulse = new Pulse();
  private readonly audit = new Audit();
  private readonly watches: Watches;
  private readonly stored: StoredBundles;
  private readonly judge: Judge;
  private readonly timer: NodeJS.Timeout;
  private applications?: Applications;
  private shown = new Map<string, Shown>();
  private latest: Overview;
  private refreshAt = 0;
  /** After an outage, the page stays stale until every live verdict has been reached again. */
  private link: 'up' | 'down' | 'recovering' = 'up';

  static async start(options: SourceOptions): Promise<ClusterSource> {
    const confined =
      options.namespace !== undefined ||
      (await options.transport.json({ path: '/apis/apps/v1/deployments', query: { limit: 1 } }).then(
        () => false,
        (error: unknown) => hasCode(error, 403),
      ));
    return new ClusterSource(options, confined);
  }

  private constructor(
    private readonly options: SourceOptions,
    byNamespace: boolean,
  ) {
    const { transport, namespace, controllerNamespace } = options;
    this.watches = new Watches(transport, byNamespace, () => this.pulse.reachableSince);
    this.stored = new StoredBundles(transport, namespace, this.onChange);
    this.judge = new Judge(this.watches, () => {
      this.applications?.invalidate();
      this.onChange();
    });
    this.latest = this.overviewFor({ mode: 'loading', notices: [], shown: [] });
    this.timer = setInterval(() => this.refresh(), REFRESH_MS);
    void this.pulse.run(transport, controllerNamespace, this.life.signal);
  }

  overview(): Overview {
    return this.latest;
  }

  open(name: string): ReturnType<Source['open']> {
    return new OpenBundle(() => this.shown.get(name), this.watches, this.options.flags);
  }

  stop(): void {
    clearInterval(this.timer);
    this.life.abort();
    this.judge.follow([]);
    this.stored.stop();
    this.watches.stop();
  }

  private readonly onChange = (): void => {
    this.refreshAt = 0;
  };

  private refresh(): void {
    if (performance.now() < this.refreshAt) return;
    this.refreshAt = performance.now() + IDLE_REFRESH_MS;
    if (this.pulse.outage) {
      this.link = 'down';
      return this.publish({ ...this.latest, stale: this.pulse.outage });
    }
    if (this.link === 'down') {
      this.link = 'recovering';
      this.judge.judgeAgain();
    }
    if (this.link === 'recovering' && this.judge.loading) return;
    this.link = 'up';
    const choice = this.choose();
    this.shown = new Map(choice.shown.map((each) => [each.bundle.metadata.name, each]));
    this.publish(this.overviewFor(choice));
  }

  private publish(overview: Overview): void {
    if (!isDeepStrictEqual(overview, this.latest)) this.latest = overview;
  }

  private overviewFor({ shown, ...provenance }: Choice): Overview {
    const { flags, transport, namespace } = this.options;
    const cluster = flags.context ?? new URL(transport.server).host;
    return { ...provenance, ...overviewOf(shown), cluster, scope: namespace };
  }

  private choose(): Choice {
    const stored = this.stored.current();
    if (stored.state === 'loading' || !this.pulse.lease) return { mode: 'loading', notices: [], shown: [] };
    if (stored.state !== 'ready') return this.discovered(stored.state);
    if (stored.bundles.length === 0) return { ...this.discovered('ready'), stale: stored.stale };
    this.applications?.close();
    this.applications = undefined;
    return { ...this.declared(stored.bundles), stale: stored.stale };
  }

  /** BundleDeployments: with their stored statuses, unless there is a sign that nothing keeps those current. */
  private declared(bundles: Bundle[]): Choice {
    const { lease } = this.pulse;
    this.judge.follow(lease === 'held' ? [] : bundles);
    const live = (name: string): ReturnType<Judge['get']> => this.judge.get(name);
    const neglected = this.audit.neglected(bundles, live, this.stored.writtenAt, performance.now());
    const evidence = {
      held: undefined,
      released: 'It has released its Lease.',
      overdue: 'It has stopped renewing its Lease.',
      unseen:
        neglected && `Nothing has updated the status of ${neglected}, which no longer fits the cluster.`,
    }[lease ?? 'unseen'];
    if (evidence) {
      const shown = bundles.map((bundle) => this.judged(bundle));
      return { mode: 'live', notices: [stoppedController(evidence)], shown };
    }
    const notices = lease === 'held' ? [] : [UNSEEN_CONTROLLER];
    return { mode: 'stored', notices, shown: bundles.map((bundle) => ({ bundle })) };
  }

  /** With no BundleDeployments to show, whatever `scan` would find. */
  private discovered(why: 'absent' | 'forbidden' | 'ready'): Choice {
    this.applications ??= new Applications(this.watches, this.options.namespace, this.onChange);
    const search = this.applications.current(this.judge);
    const { bundles = [], labels, onlyIfBroken } = search ?? {};
    this.judge.follow(bundles);
    const worthShowing = ({ metadata: { name } }: Bundle): boolean =>
      !onlyIfBroken?.has(name) || this.judge.get(name)?.bundle.status?.health?.state === 'Broken';
    const shown = bundles.filter(worthShowing).map((bundle) => ({
      ...this.judged(bundle),
      discovered: true,
      labels: labels?.get(bundle.metadata.name),
    }));
    const starting =
      this.latest.mode === 'loading' && shown.length > 0 && shown.every(({ waiting }) => waiting);
    return {
      mode: !search || starting ? 'loading' : 'live',
      notices: discoveryNotices(why, search),
      incomplete: search && blindSpots(search).length > 0,
      shown,
    };
  }

  private judged(bundle: Bundle): Shown {
    const judged = this.judge.get(bundle.metadata.name);
    return judged ? { bundle: judged.bundle } : { bundle, waiting: true };
  }
}
