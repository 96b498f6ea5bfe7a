import { isDeepStrictEqual } from 'node:util';
import { silenceEnd } from '../../api/bundle.js';
import { PROBE_SETS } from '../../api/names.js';
import { kindOf, type KubeObject } from '../../api/object.js';
import { messageOf, printable } from '../../api/text.js';
import type { BundleStatus } from '../../api/types.js';
import { targetOf, type Bundle } from '../../controllers/bundles.js';
import { Evaluator } from '../../engine/evaluator.js';
import { probesSelecting, toProbeSet, type CompiledProbeSet } from '../../engine/probe-sets.js';
import { changeBetween, nextStatus } from '../../report/status.js';
import type { Follower, Watches } from './watches.js';

/** A bundle with the status that a controller would give it now. */
export interface Judged {
  bundle: Bundle;
  /** Something could not be read, so a controller with more rights may know better. */
  partial: boolean;
}

interface Case {
  given: Bundle;
  history?: BundleStatus;
  judged?: Judged;
  loading: boolean;
  follower: Follower;
  evaluator: Evaluator;
  timer?: NodeJS.Timeout;
}

const RETRY_MS = 5000;
/** A longer delay would overflow a timer. */
const LONGEST_WAIT_MS = 3_600_000;

/** Keeps judging bundles from watches, as the health loop does, with a history that it never writes anywhere. */
export class Judge {
  private readonly cases = new Map<string, Case>();
  private readonly queue = new Set<Case>();
  private readonly compiled = new WeakMap<KubeObject, CompiledProbeSet>();
  private working = false;

  constructor(
    private readonly watches: Watches,
    private readonly onChange: () => void,
  ) {
    // To learn that a kind is absent or forbidden takes seconds, so this is asked before any bundle needs it.
    watches.follower(() => undefined).read(kindOf(PROBE_SETS));
  }

  /** Whether some verdict is waiting for objects to be read. */
  get loading(): boolean {
    return [...this.cases.values()].some(({ loading }) => loading);
  }

  /** Undefined until the bundle has been judged. */
  get(name: string): Judged | undefined {
    return this.cases.get(name)?.judged;
  }

  /** Judges these from now on, and no others. A new stored status replaces the history. */
  follow(bundles: readonly Bundle[]): void {
    const names = new Set(bundles.map(({ metadata }) => metadata.name));
    for (const [name, each] of this.cases) if (!names.has(name)) this.drop(name, each);
    for (const bundle of bundles) {
      const known = this.cases.get(bundle.metadata.name);
      if (known?.given === bundle) continue;
      const each = known ?? this.add(bundle);
      if (!isDeepStrictEqual(each.given.status, bundle.status)) {
        each.history = bundle.status;
        each.judged = undefined;
      }
      each.given = bundle;
      this.enqueue(each);
    }
  }

  /** After an outage, no verdict counts as current until it has been reached again. */
  judgeAgain(): void {
    for (const each of this.cases.values()) {
      each.loading = true;
      this.enqueue(each);
    }
  }

  private add(given: Bundle): Case {
    const follower = this.watches.follower(() => this.enqueue(each));
    const evaluator = new Evaluator(follower);
    const each: Case = { given, history: given.status, loading: true, follower, evaluator };
    this.cases.set(given.metadata.name, each);
    return each;
  }

  private drop(name: string, each: Case): void {
    this.cases.delete(name);
    this.queue.delete(each);
    clearTimeout(each.timer);
    each.evaluator.close();
    each.follower.close();
  }

  private enqueue(each: Case): void {
    if (this.cases.get(each.given.metadata.name) !== each) return;
    this.queue.add(each);
    if (!this.working) setImmediate(() => void this.work());
    this.working = true;
  }

  private async work(): Promise<void> {
    for (const each of this.queue) {
      const { name } = each.given.metadata;
      this.queue.delete(each);
      const wait = await this.evaluate(each).catch((error: unknown) => {
        console.error(printable(`error: cannot judge ${name}: ${messageOf(error)}`));
        each.judged = undefined;
        each.loading = false;
        this.onChange();
        return RETRY_MS;
      });
      clearTimeout(each.timer);
      if (this.cases.get(name) !== each) each.follower.close();
      else each.timer = setTimeout(() => this.enqueue(each), Math.min(wait, LONGEST_WAIT_MS)).unref();
      await new Promise(setImmediate);
    }
    this.working = false;
  }

  /** Resolves to how long the verdict stands if nothing changes. */
  private async evaluate(each: Case): Promise<number> {
    const { given, history, follower } = each;
    const bundle = { ...given, status: history };
    const sets = follower.read(kindOf(PROBE_SETS));
    const probes = probesSelecting(
      sets.state === 'ready' ? sets.objects.map((set) => this.compile(set)) : [],
      given.metadata.labels,
    );
    const now = Date.now();
    const report = await each.evaluator.evaluate(targetOf(bundle, probes), history ?? {}, now);
    const partial = follower.sweep().has('failed');
    if (each.given !== given) return 0;

    // As in the health loop, what is still loading delays everything but an alarm.
    const urgent =
      report.verdict !== history?.health?.state &&
      (report.loading === 'causes' || report.verdict === 'Broken');
    each.loading = sets.state === 'loading' || (report.loading !== undefined && !urgent);
    if (!each.loading) {
      const status = nextStatus(bundle, given.request, report, now);
      const shown = each.judged;
      each.history = status;
      if (
        shown?.bundle.metadata !== given.metadata ||
        shown.partial !== partial ||
        changeBetween(history, status) !== 'none'
      ) {
        each.judged = { bundle: { ...given, status }, partial };
        this.onChange();
      }
    }
    return Math.max(0, Math.min(report.recheckAt, silenceEnd(given.metadata, now) ?? Infinity) - Date.now());
  }

  private compile(set: KubeObject): CompiledProbeSet {
    const compiled = this.compiled.get(set) ?? toProbeSet(set, undefined);
    this.compiled.set(set, compiled);
    return compiled;
  }
}
