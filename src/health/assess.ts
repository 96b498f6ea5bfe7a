import { LIMITS } from '../api/names.js';
import type { ObjectRef } from '../api/object.js';
import { plural, truncate } from '../api/text.js';
import type { Finding, Health, InventoryEntry, Memory } from '../api/types.js';
import { passes, UNKNOWN_REASONS, worstOf, type UnknownReason, type Verdict } from '../api/verdict.js';
import type { Result } from '../rules/result.js';
import { findingOf, sortFindings, subjectOf, summarise } from './findings.js';
import { judge, type Judgement } from './judge.js';
import type { Member, Observation } from './observation.js';
import type { Circumstances } from './reading.js';
import { timestampInSeconds, type Moment, type Policy } from './time.js';

const HISTORY_CAUSE_BYTES = 500;

export interface Assessment {
  health: Health;
  inventory: InventoryEntry[];
  message: string;
  unknownReason?: UnknownReason;
}

export interface Setting {
  policy: Policy;
  moment: Moment;
  /** Changes with each version of the bundle, which restarts the progress deadlines. */
  version?: string;
  /** The source's objects are still to come, so having none is no fault. */
  installing: boolean;
}

/** Gathers the findings of one assessment. */
class Report {
  readonly findings: Finding[] = [];
  readonly reasons = new Set<UnknownReason | undefined>();
  onProbation = 0;
  private readonly earlier: Map<string, Finding>;

  constructor(
    previous: Health | undefined,
    private readonly now: string,
  ) {
    this.earlier = new Map(previous?.findings?.map((finding) => [subjectOf(finding), finding]));
  }

  addJudgement(
    object: ObjectRef | undefined,
    { verdict, result, memory, onProbation, unseen }: Judgement,
  ): void {
    if (onProbation) this.onProbation++;
    if (verdict === 'Healthy') return;
    const earlier = unseen ? this.earlier.get(subjectOf({ object })) : undefined;
    this.findings.push(
      earlier?.verdict === verdict ? earlier : findingOf(object, verdict, result, memory.since ?? this.now),
    );
    this.reasons.add(result.reason);
  }

  addProbeProblem(result: Result): void {
    const verdict = result.outcome === 'Unknown' ? 'Unknown' : 'Impaired';
    const earlier = this.earlier.get(subjectOf(result));
    this.findings.push(
      findingOf(undefined, verdict, result, earlier?.verdict === verdict ? earlier.since : this.now),
    );
    this.reasons.add(result.reason);
  }
}

/** Judges every object of a bundle, and the bundle as a whole. */
export function assess(observation: Observation, previous: Health | undefined, setting: Setting): Assessment {
  const { policy, moment, version } = setting;
  const circumstances = { policy, moment, newVersion: version !== previous?.version };
  const now = timestampInSeconds(moment.now);
  const report = new Report(previous, now);
  const counts: Partial<Record<Verdict, number>> = {};
  let total = 0;
  let passing = 0;

  const inventory = judgeMembers(observation.members, circumstances).map(({ entry, judgement }) => {
    if (!judgement) return entry;
    report.addJudgement(entry, judgement);
    counts[judgement.verdict] = (counts[judgement.verdict] ?? 0) + 1;
    total++;
    if (passes(judgement.verdict)) passing++;
    return entry;
  });
  const whole = judgeWhole(observation, previous?.memory, setting.installing, circumstances);
  report.addJudgement(undefined, whole);
  for (const problem of observation.probeProblems) report.addProbeProblem(problem);

  const findings = sortFindings(report.findings);
  const state = worstOf(findings.map(({ verdict }) => verdict));
  const message = [messageFor(findings, total, report.onProbation), ...(observation.notes ?? [])].join('; ');
  const health: Health = {
    state,
    objects: `${passing}/${total}`,
    counts,
    ...(findings.length > 0 && { findings: findings.slice(0, LIMITS.findings) }),
    history: nextHistory(
      previous,
      { state, time: now, cause: truncate(message, HISTORY_CAUSE_BYTES) },
      findings[0],
    ),
    ...(version && { version }),
    memory: whole.memory,
  };
  return {
    health,
    inventory,
    message,
    unknownReason: UNKNOWN_REASONS.find((each) => report.reasons.has(each)),
  };
}

/** Services are judged again once it is known whether the rest of the bundle explains their lack of endpoints. */
function judgeMembers(
  members: readonly Member[],
  circumstances: Omit<Circumstances, 'observed'>,
): ReturnType<typeof judgeMember>[] {
  const judged = members.map((member) => judgeMember(member, circumstances));
  const others = {
    progressing: judged.some(
      ({ judgement }) =>
        judgement?.verdict === 'Progressing' &&
        !judgement.result.endpoints &&
        judgement.result.outcome !== 'Awaiting',
    ),
    workloadGone: judged.some(({ judgement }) => judgement?.memory.gone && judgement.memory.template),
  };
  return members.map((member, index) => {
    const first = judged[index];
    return first && first.entry.kind !== 'Service'
      ? first
      : judgeMember(member, { ...circumstances, others });
  });
}

function judgeMember(
  { entry, sighting, ignored }: Member,
  circumstances: Omit<Circumstances, 'observed'>,
): { entry: InventoryEntry; judgement?: Judgement } {
  if (!sighting) return { entry };
  const judgement = judge(sighting, entry.memory, {
    ...circumstances,
    observed: entry.observed !== undefined,
  });
  if (!ignored)
    return {
      entry: judgement.memory === entry.memory ? entry : { ...entry, memory: judgement.memory },
      judgement,
    };
  // An ignored object has no verdict, but the installer still needs to know whether to put it back.
  const { gone, expires } = judgement.memory;
  return { entry: { ...entry, memory: { ignored, ...(gone && { gone }), ...(expires && { expires }) } } };
}

/** The bundle goes through the same state machine as its objects, on having a release and having objects. */
function judgeWhole(
  { members, release, lookupFailures }: Observation,
  last: Memory | undefined,
  installing: boolean,
  circumstances: Omit<Circumstances, 'observed'>,
): Judgement {
  const results = lookupFailures.map((message): Result => ({
    outcome: 'Unknown',
    reason: 'ObjectLookupFailure',
    message,
  }));
  const occupied = members.some(({ sighting }) => sighting !== undefined);
  if (release?.found) results.push(release.result);
  else if (release)
    results.push(lacking(last?.released, `${release.name} is gone`, `${release.name} does not exist`));
  if (!occupied && lookupFailures.length === 0) {
    results.push(lacking(last?.had && !installing, 'all of its objects are gone', 'it has no objects yet'));
  }

  const judgement = judge({ state: 'present', uid: '-', generation: 0, results }, last, {
    ...circumstances,
    observed: true,
  });
  const memory = {
    ...judgement.memory,
    ...(occupied && { had: 1 }),
    ...(release?.found && { released: true }),
  };
  return { ...judgement, memory };
}

function lacking(hadIt: unknown, lost: string, awaited: string): Result {
  return hadIt ? { outcome: 'Failed', message: lost } : { outcome: 'Working', message: awaited };
}

function messageFor(findings: readonly Finding[], total: number, onProbation: number): string {
  const probation = onProbation > 0 ? `${onProbation} failing for less than brokenAfter` : '';
  const summary = findings.length > 0 ? summarise(findings) : `${plural(total, 'object')} healthy`;
  return probation ? `${summary}; ${probation}` : summary;
}

function nextHistory(
  previous: Health | undefined,
  present: NonNullable<Health['history']>[number],
  worst: Finding | undefined,
): Health['history'] {
  const history = previous?.history ?? [];
  const last = history.at(-1);
  if (last?.state !== present.state) return [...history, present].slice(-LIMITS.history);
  // The flip does not wait for its cause, so the entry is completed when the cause arrives.
  const flipped = previous?.findings?.[0];
  const explained = worst?.cause && flipped && !flipped.cause && subjectOf(flipped) === subjectOf(worst);
  return explained && flipped.since === last.time
    ? history.with(-1, { ...last, cause: present.cause })
    : history;
}
