import { requestOf } from '../../api/bundle.js';
import { keyOf } from '../../api/object.js';
import type { BundleDeployment, BundleStatus } from '../../api/types.js';
import { targetOf } from '../../controllers/bundles.js';
import { Evaluator } from '../../engine/evaluator.js';
import type { Report } from '../../engine/report.js';
import type { ListReader } from '../../kube/list-reader.js';
import type { Probe } from '../../probes/compile.js';
import { nextStatus } from '../../report/status.js';

/** Judges one bundle again and again from fresh reads, with a history of its own that it never writes anywhere. */
export class LiveJudge {
  private readonly evaluator: Evaluator;
  private own?: BundleStatus;

  constructor(private readonly reader: ListReader) {
    this.evaluator = new Evaluator(reader);
  }

  /** The bundle with the status that it would have now. No verdict is taken over from its stored status. */
  async judge(stored: BundleDeployment, sharedProbes: readonly Probe[]): Promise<BundleDeployment> {
    this.reader.forget();
    const request = requestOf(stored.spec);
    const evaluate = async (history: BundleStatus): Promise<[BundleDeployment, Report]> => {
      const bundle = { ...stored, status: history };
      return [
        bundle,
        await this.evaluator.settle(targetOf({ ...bundle, request }, sharedProbes), history, this.reader),
      ];
    };
    let [bundle, report] = await evaluate(this.historyFor(stored.status));
    if (!this.own && stored.status) [bundle, report] = await evaluate(stillValid(stored.status, report));
    this.own = nextStatus(bundle, request, report, Date.now());
    return { ...stored, status: this.own };
  }

  close(): void {
    this.evaluator.close();
  }

  /** Our own history, with the objects that the installer lists now. */
  private historyFor({ install, inventory = [] }: BundleStatus = {}): BundleStatus {
    const own = new Map(this.own?.inventory?.map((entry) => [keyOf(entry), entry]));
    const installed = inventory
      .filter(({ observed }) => !observed)
      .map((entry) => ({ ...entry, memory: own.get(keyOf(entry))?.memory }));
    return {
      ...this.own,
      install,
      inventory: [...installed, ...[...own.values()].filter(({ observed }) => observed)],
    };
  }
}

/**
 * The stored history of the objects that have not been edited since it was written. It tells an outage from a rollout,
 * while that of an edited object would hold its earlier failure against the fix that is being waited for.
 */
function stillValid({ install, inventory = [], health }: BundleStatus, { members }: Report): BundleStatus {
  const live = new Map(members.map(({ entry }) => [keyOf(entry), entry.memory]));
  const { had, released } = health?.memory ?? {};
  return {
    install,
    health: health && { state: 'Unknown', objects: '', version: health.version, memory: { had, released } },
    inventory: inventory.map(({ memory, ...entry }) => {
      const now = live.get(keyOf(entry));
      // After an edit, the controller carries an earlier failure on into the rollout.
      const carriedOn = memory?.rollout && memory.failingSince;
      const unchanged =
        !now?.uid || (now.uid === memory?.uid && now.generation === memory.generation && !carriedOn);
      return unchanged ? { ...entry, memory } : entry;
    }),
  };
}
