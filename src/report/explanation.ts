import { conditionOf, failureReason, isOurs, requestOf } from '../api/bundle.js';
import { keyOf, plainRef, type ObjectRef } from '../api/object.js';
import { compareText } from '../api/text.js';
import type { BundleDeployment, BundleStatus, Finding, Health, InventoryEntry } from '../api/types.js';
import { compareVerdicts, passes, type Verdict } from '../api/verdict.js';

/** An object, or with none, the bundle itself. The status has a message for only its worst few. */
export type Problem = Pick<Finding, 'verdict'> & Partial<Finding>;

/** What a bundle's status says, arranged for reading. This is also the JSON output. */
export interface Explanation {
  name: string;
  verdict: Verdict;
  since?: string;
  activeBundle?: string;
  /** Passing of all, as `6/7`. */
  objects?: string;
  /** Present while an install or upgrade is under way, or has failed. */
  install?: { reason: string; failed: boolean; message: string };
  /** Worst first. */
  problems: Problem[];
  healthy: ObjectRef[];
  /** They keep their verdict for now: they are failing, but have not done so for `brokenAfter`. */
  failing: ObjectRef[];
  ignored: ObjectRef[];
  /** Not judged: an install is bringing them in or taking them out. */
  pending: ObjectRef[];
  /** Oldest first. */
  history: NonNullable<Health['history']>;
  warnings: string[];
}

function standingOf({ stage, memory }: InventoryEntry): Verdict | 'Ignored' | 'Pending' {
  if (stage || !memory) return 'Pending';
  return memory.ignored ? 'Ignored' : (memory.verdict ?? 'Healthy');
}

function problemsIn({ health, inventory = [] }: BundleStatus): Problem[] {
  const findings = health?.findings ?? [];
  const named = new Set(findings.map(({ object }) => object && keyOf(object)));
  const unnamed = inventory
    .toSorted((a, b) => compareText(keyOf(a), keyOf(b)))
    .flatMap((entry): Problem[] => {
      const verdict = standingOf(entry);
      if (verdict === 'Healthy' || verdict === 'Ignored' || verdict === 'Pending') return [];
      return named.has(keyOf(entry))
        ? []
        : [{ object: plainRef(entry), verdict, since: entry.memory?.since }];
    });
  return [...findings, ...unnamed].sort((a, b) => compareVerdicts(a.verdict, b.verdict));
}

function installOf({ spec, status }: BundleDeployment): Explanation['install'] {
  const installed = conditionOf(status, 'Installed');
  if (!installed || installed.status === 'True') return undefined;
  const { reason, message } = installed;
  if (reason !== 'InstallationBroken') return { reason, failed: installed.status === 'False', message };
  // That reason hides a failed install, which the installer's own record still shows.
  const record = status?.install ?? {};
  const { failure } = record;
  if (!failure || failure.request !== requestOf(spec)) return undefined;
  return { reason: failureReason(record), failed: true, message: failure.message };
}

function lagWarnings({ metadata: { generation = 0 }, status }: BundleDeployment): string[] {
  const observed = status?.observedGeneration ?? -1;
  if (observed < 0) return ['no controller has written a status for this bundle yet'];
  return observed < generation
    ? [`the status describes generation ${observed}, but the spec is at generation ${generation}`]
    : [];
}

export function explanationOf(bundle: BundleDeployment): Explanation {
  const { metadata, spec, status = {} } = bundle;
  const empty = { problems: [], healthy: [], failing: [], ignored: [], pending: [], history: [] };
  if (!isOurs(spec)) {
    const warning = `its provisioner class is ${spec.provisionerClassName}, which bundle-health does not judge`;
    return { name: metadata.name, verdict: 'Unknown', ...empty, warnings: [warning] };
  }
  const { health, activeBundle, inventory = [] } = status;
  const standing = (wanted: ReturnType<typeof standingOf>): ObjectRef[] =>
    inventory.filter((entry) => standingOf(entry) === wanted).map(plainRef);
  return {
    name: metadata.name,
    verdict: health?.state ?? 'Unknown',
    since: health?.history?.at(-1)?.time,
    activeBundle,
    objects: health?.objects,
    install: installOf(bundle),
    problems: problemsIn(status),
    healthy: standing('Healthy'),
    failing: inventory
      .filter(({ stage, memory }) => !stage && memory?.failingSince && memory.verdict !== 'Broken')
      .map(plainRef),
    ignored: standing('Ignored'),
    pending: standing('Pending'),
    history: health?.history ?? [],
    warnings: lagWarnings(bundle),
  };
}

/** The verdict that decides the exit code: a failed upgrade does not pass, however well the old version runs. */
export function outcomeOf({ verdict, install }: Pick<Explanation, 'verdict' | 'install'>): Verdict {
  return install?.failed && passes(verdict) ? 'Unknown' : verdict;
}
