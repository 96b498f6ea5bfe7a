import { formatDuration } from '../api/duration.js';
import type { Memory } from '../api/types.js';
import { compareVerdicts, type Verdict } from '../api/verdict.js';
import { PASS, type Outcome, type Result } from '../rules/result.js';
import { applyDeadline } from './deadline.js';
import { onset, reading, type Circumstances, type Reading, type Step } from './reading.js';
import { readService } from './service.js';
import type { Absent, Present, Sighting } from './sighting.js';
import { timestamp, timestampInSeconds } from './time.js';
import { readWorkload } from './workload.js';

export interface Judgement {
  verdict: Verdict;
  /** The result that best explains the verdict. */
  result: Result;
  /** All that the next judgement needs. It is stored in the status, so a restart changes nothing. */
  memory: Memory;
  /** It is failing, but has not done so for `brokenAfter` yet. */
  onProbation: boolean;
  /** It is Broken for an earlier failure, about which nothing new can be seen. */
  unseen: boolean;
}

const VERDICT_OF: Record<Outcome, Verdict> = {
  Pass: 'Healthy',
  Impaired: 'Impaired',
  Awaiting: 'Progressing',
  NotReady: 'Progressing',
  Working: 'Progressing',
  Stale: 'Progressing',
  Unknown: 'Unknown',
  Failed: 'Broken',
};

/** The state machine for one object: what is seen now, and what was remembered, give a verdict. */
export function judge(
  sighting: Sighting,
  remembered: Memory | undefined,
  circumstances: Circumstances,
): Judgement {
  const last = remembered ?? {};
  if (isSettled(sighting, last))
    return { verdict: 'Healthy', result: PASS, memory: last, onProbation: false, unseen: false };
  const before = sighting.state === 'present' ? memoryOf(sighting, last) : last;
  const step: Step = { ...circumstances, before, memory: { ...before } };
  const { memory } = step;

  const readings = applyDeadline(step, read(step, sighting));
  const worst = readings.reduce((a, b) => (compareVerdicts(b.verdict, a.verdict) < 0 ? b : a));
  const passes = readings.every((each) => each.passes);
  const complete = readings.every(({ result }) => result.outcome !== 'Awaiting');
  if (passes && complete && sighting.state === 'present') memory.passed = true;

  const { verdict, result } = weighFailure(step, worst, passes, last.uid !== undefined);
  if (verdict !== (last.verdict ?? 'Healthy')) {
    memory.verdict = verdict === 'Healthy' ? undefined : verdict;
    memory.since = memory.verdict && timestampInSeconds(step.moment.now);
  }
  return {
    verdict,
    result,
    memory: withoutBlanks(memory),
    onProbation: memory.failingSince !== undefined && verdict !== 'Broken',
    unseen:
      verdict === 'Broken' && (worst.verdict === 'Unknown' || (sighting.state === 'absent' && !memory.gone)),
  };
}

/** A short cut for nearly every object of every pass: it passes, and nothing about it is new or pending. */
function isSettled(
  sighting: Sighting,
  { uid, generation, passed, had, bare = false, expires = false, ...rest }: Memory,
): boolean {
  return (
    sighting.state === 'present' &&
    passed === true &&
    Object.keys(rest).length === 0 &&
    sighting.uid === uid &&
    sighting.generation === generation &&
    Boolean(sighting.bare) === bare &&
    Boolean(sighting.expires) === expires &&
    sighting.results.every(
      ({ outcome, workload, endpoints }) => outcome === 'Pass' && !workload && endpoints === (had && 'ready'),
    )
  );
}

/** An object that was replaced under its name inherits nothing but the failure that it has yet to clear. */
function memoryOf({ uid }: Present, last: Memory): Memory {
  if (last.uid === undefined || last.uid === uid) return last;
  return { verdict: last.verdict, since: last.since, failingSince: last.failingSince };
}

function read(step: Step, sighting: Sighting): Reading[] {
  if (sighting.state === 'present') return readPresent(step, sighting);
  const result: Result =
    sighting.state === 'absent'
      ? explainAbsence(step, sighting)
      : { outcome: 'Unknown', reason: 'ObjectLookupFailure', message: sighting.message };
  return [reading(VERDICT_OF[result.outcome], result)];
}

function readPresent(step: Step, { uid, generation, bare, expires, results }: Present): Reading[] {
  const { before, memory } = step;
  // Passing for want of a status says nothing about the first status that arrives.
  const passed = before.passed && before.generation === generation && (bare || !before.bare);
  Object.assign(memory, { uid, generation, bare, expires, passed, gone: false });
  memory.erringSince = undefined;

  return (results.length > 0 ? results : [PASS]).map((result) => {
    const { outcome, replicas, workload, grace } = result;
    if (replicas && workload) return readWorkload(step, result, replicas, workload);
    const silence = result.endpoints && readService(step, result);
    if (silence) return silence;
    const regressed = passed && (outcome === 'NotReady' || outcome === 'Awaiting');
    if (grace && !regressed) {
      memory.erringSince = before.erringSince ?? timestamp(onset(step, result));
      if (step.moment.hasLasted(memory.erringSince, grace)) return reading('Broken', result);
      return reading(passed ? 'Impaired' : 'Progressing', result);
    }
    if (!regressed) return reading(VERDICT_OF[outcome], result);
    // A custom resource that is short of replicas still serves, and one eviction must not page.
    const serving =
      outcome === 'Awaiting' && replicas && replicas.available > 0 && replicas.available < replicas.desired;
    return reading(serving ? 'Impaired' : 'Broken', result);
  });
}

function explainAbsence({ memory, observed }: Step, { deleted }: Absent): Result {
  if (memory.expires && !deleted) {
    if (memory.failingSince) return { outcome: 'Failed', message: 'failed, and was removed by its TTL' };
    if (memory.passed || memory.uid === undefined) return PASS;
    return { outcome: 'Impaired', message: 'was removed before its result could be seen' };
  }
  if (observed && memory.uid === undefined && !deleted && !memory.gone) {
    return { outcome: 'Working', message: 'does not exist yet' };
  }
  Object.assign(memory, { gone: true, expires: false });
  return { outcome: 'Failed', message: 'is missing' };
}

/** A failure holds from its first Broken reading until the object passes; the two delays shift when it counts. */
function weighFailure(
  step: Step,
  worst: Reading,
  passes: boolean,
  seenBefore: boolean,
): Omit<Reading, 'passes'> {
  const { before, memory, policy, moment } = step;
  const wasBroken = before.verdict === 'Broken';
  if (worst.verdict === 'Broken') memory.failingSince ??= timestamp(moment.now);
  memory.passingSince = passes && wasBroken ? (memory.passingSince ?? timestamp(moment.now)) : undefined;

  if (memory.passingSince && !moment.hasLasted(memory.passingSince, policy.recoverAfter)) {
    const message = `passes again, but not yet for ${formatDuration(policy.recoverAfter)} (recoverAfter)`;
    return { verdict: 'Broken', result: { outcome: 'Working', message } };
  }
  if (passes) memory.failingSince = memory.passingSince = undefined;
  if (!memory.failingSince) return worst;

  if (wasBroken) return { verdict: 'Broken', result: worst.result };
  if (worst.verdict === 'Unknown') return worst;
  if (moment.hasLasted(memory.failingSince, policy.brokenAfter))
    return { verdict: 'Broken', result: worst.result };
  const held = seenBefore && before.verdict !== 'Unknown' ? (before.verdict ?? 'Healthy') : 'Progressing';
  return { verdict: held, result: worst.result };
}

function withoutBlanks(memory: Memory): Memory {
  return Object.fromEntries(
    Object.entries(memory).filter(([, value]) => value !== undefined && value !== false),
  );
}

/** Whether an object is seen for the first time, or lately was not Healthy. */
export function isInDoubt({ uid, verdict, failingSince, outlast }: Memory = {}): boolean {
  return uid === undefined || Boolean(verdict ?? failingSince ?? outlast);
}
