import { formatDuration } from '../api/duration.js';
import type { Memory } from '../api/types.js';
import { onset, reading, type Reading, type Step } from './reading.js';
import { timestamp } from './time.js';

/** Ages the readings that are Progressing once `progressDeadline` has gone by with no progress. */
export function applyDeadline(step: Step, readings: Reading[]): Reading[] {
  const { memory, policy, moment } = step;
  const waiting = readings.filter(({ verdict }) => verdict === 'Progressing');
  if (waiting.length === 0) {
    // Not being able to look is not the end of a wait.
    if (!readings.some(({ verdict }) => verdict === 'Unknown')) endWait(memory);
    return readings;
  }

  if (startsAfresh(step)) endWait(memory);
  if (recordHighs(memory, readings)) memory.waitingSince = timestamp(moment.now);
  memory.waitingSince ??= timestamp(Math.max(...waiting.map(({ result }) => onset(step, result))));
  const limit = Math.max(policy.progressDeadline, ...readings.map(({ result }) => result.timeLimit ?? 0));
  if (policy.progressDeadline === 0 || !moment.hasLasted(memory.waitingSince, limit)) return readings;

  const note = `with no progress for ${formatDuration(limit)}`;
  return readings.map((each) => {
    if (!waiting.includes(each)) return each;
    // This is as good as such an object gets in this cluster, so it also ends a failure.
    if (each.result.outcome === 'Awaiting')
      return { ...reading('Impaired', each.result, note), passes: true };
    return reading('Broken', each.result, note);
  });
}

function startsAfresh({ before, memory, newVersion = false }: Step): boolean {
  return newVersion || before.template !== memory.template || before.uid !== memory.uid;
}

function endWait(memory: Memory): void {
  memory.waitingSince = memory.mostAvailable = memory.fewestOutdated = undefined;
}

/**
 * Whether the replica counts reached a new high. Updated replicas are counted by how many are left to update,
 * so that pods which an autoscaler adds, and which never start, are not progress.
 */
function recordHighs(memory: Memory, readings: Reading[]): boolean {
  const replicas = readings.find(({ result }) => result.replicas && result.outcome !== 'Stale')?.result
    .replicas;
  if (!replicas) return false;
  const outdated = Math.max(0, replicas.desired - replicas.updated);
  const { mostAvailable = replicas.available, fewestOutdated = outdated } = memory;
  memory.mostAvailable = Math.max(mostAvailable, replicas.available);
  memory.fewestOutdated = Math.min(fewestOutdated, outdated);
  return replicas.available > mostAvailable || outdated < fewestOutdated;
}
