import type { ProbeSpec } from '../../api/types.js';
import { objectOf, type Listed } from '../../inventory/membership.js';
import type { CacheQuery } from '../../kube/cache/view.js';
import { compileProbe, readsObjects, type Probe } from '../../probes/compile.js';
import type { Result } from '../../rules/result.js';
import { couldSelect, couldSelectRef, selects } from '../../probes/selector.js';

/** The probes that apply to one bundle: its own, and those of the ProbeSets that select it. */
export class BundleProbes {
  readonly all: readonly Probe[];
  private readonly own: readonly Probe[];
  private readonly anyReadsObjects: boolean;

  constructor(
    private readonly specs: readonly ProbeSpec[] | undefined,
    private readonly shared: readonly Probe[],
  ) {
    this.own = specs?.map((spec) => compileProbe(spec)) ?? [];
    this.all = [...this.own, ...shared];
    this.anyReadsObjects = this.all.some(({ spec }) => readsObjects(spec));
  }

  isMadeOf(specs: readonly ProbeSpec[] | undefined, shared: readonly Probe[]): boolean {
    return specs === this.specs && sameItems(shared, this.shared);
  }

  /** Whether a probe could look at what a query finds. */
  couldRead(query: CacheQuery): boolean {
    return this.anyReadsObjects || this.all.some(({ spec }) => couldSelect(spec.selector, query));
  }

  /**
   * The bundle's own probes that select nothing, which no object will report on. A ProbeSet is written for many
   * bundles, so its probes may well select nothing in this one.
   */
  problems(members: readonly Listed[]): Result[] {
    const probed = members.filter(({ found }) => found);
    return this.own.flatMap(({ spec: { name: probe, selector }, error }): Result[] => {
      const selected = probed.filter((member) => {
        const object = objectOf(member);
        return object ? selects(selector, object) : couldSelectRef(selector, member.entry);
      });
      if (error && !selected.some(objectOf))
        return [{ outcome: 'Unknown', reason: 'InvalidProbe', probe, message: error }];
      const idle = selected.length === 0 && probed.length > 0;
      return idle ? [{ outcome: 'Impaired', probe, message: 'selects no object of the bundle' }] : [];
    });
  }
}

export function sameItems<T>(a: readonly T[], b: readonly T[]): boolean {
  return a.length === b.length && a.every((item, index) => item === b[index]);
}
