import { LIMITS } from '../api/names.js';
import { plural, truncate } from '../api/text.js';
import type { Finding, Health } from '../api/types.js';
import { passes, UNKNOWN_REASONS, type UnknownReason } from '../api/verdict.js';
import type { Report } from '../engine/report.js';
import { timestampInSeconds } from '../health/time.js';
import { findingOf, sortFindings, subjectOf, summarise } from './findings.js';

const HISTORY_CAUSE_BYTES = 500;

/** A report in words: `status.health`, and the message and reason of the `Healthy` condition. */
export interface WordedReport {
  health: Health;
  message: string;
  unknownReason?: UnknownReason;
}

function findingsOf(
  { members, self, probeProblems }: Report,
  previous: Health | undefined,
  now: string,
): Finding[] {
  const earlier = new Map(previous?.findings?.map((finding) => [subjectOf(finding), finding]));
  const ofObjects = [...members, { entry: undefined, judged: self }].flatMap(({ entry, judged }) => {
    if (!judged || judged.verdict === 'Healthy') return [];
    const { verdict, result, memory, unseen } = judged;
    const kept = unseen ? earlier.get(subjectOf({ object: entry })) : undefined;
    return kept?.verdict === verdict ? kept : findingOf(entry, verdict, result, memory.since ?? now);
  });
  const ofProbes = probeProblems.map((result) => {
    const verdict = result.outcome === 'Unknown' ? 'Unknown' : 'Impaired';
    const kept = earlier.get(subjectOf(result));
    return findingOf(undefined, verdict, result, kept?.verdict === verdict ? kept.since : now);
  });
  return sortFindings([...ofObjects, ...ofProbes]);
}

export function wordReport(report: Report, previous: Health | undefined, now: number): WordedReport {
  const { verdict: state, self, version, notes } = report;
  const time = timestampInSeconds(now);
  const findings = findingsOf(report, previous, time);
  const judged = report.members.flatMap((member) => member.judged ?? []);
  const counts: Health['counts'] = {};
  for (const { verdict } of judged) counts[verdict] = (counts[verdict] ?? 0) + 1;

  const excused = [...judged, self].filter(({ withinBrokenAfter }) => withinBrokenAfter).length;
  const message = [
    findings.length > 0 ? summarise(findings) : `${plural(judged.length, 'object')} healthy`,
    ...(excused > 0 ? [`${excused} failing for less than brokenAfter`] : []),
    ...notes,
  ].join('; ');
  const health: Health = {
    state,
    objects: `${judged.filter(({ verdict }) => passes(verdict)).length}/${judged.length}`,
    counts,
    ...(findings.length > 0 && { findings: findings.slice(0, LIMITS.findings) }),
    history: nextHistory(
      previous,
      { state, time, cause: truncate(message, HISTORY_CAUSE_BYTES) },
      findings[0],
    ),
    ...(version && { version }),
    memory: self.memory,
  };
  const results = [...[...judged, self].map(({ result }) => result), ...report.probeProblems];
  return {
    health,
    message,
    unknownReason: UNKNOWN_REASONS.find((each) => results.some(({ reason }) => reason === each)),
  };
}

function nextHistory(
  previous: Health | undefined,
  present: NonNullable<Health['history']>[number],
  worst: Finding | undefined,
): Health['history'] {
  const history = previous?.history ?? [];
  const last = history.at(-1);
  if (last?.state !== present.state) return [...history, present].slice(-LIMITS.history);
  // A change of verdict is written before its cause is known, so the entry is completed when the cause arrives.
  const flipped = previous?.findings?.[0];
  const explained = worst?.cause && flipped && !flipped.cause && subjectOf(flipped) === subjectOf(worst);
  return explained && flipped.since === last.time
    ? history.with(-1, { ...last, cause: present.cause })
    : history;
}
