import { parseDuration } from '../api/duration.js';
import type { HealthSpec } from '../api/types.js';

/** In milliseconds. */
export interface Policy {
  brokenAfter: number;
  recoverAfter: number;
  /** Zero means never. */
  progressDeadline: number;
}

export function policyOf(spec: HealthSpec = {}): Policy {
  return {
    brokenAfter: parseDuration(spec.brokenAfter ?? '0s'),
    recoverAfter: parseDuration(spec.recoverAfter ?? '0s'),
    progressDeadline: parseDuration(spec.progressDeadline ?? '10m'),
  };
}

export function timestamp(time: number): string {
  return new Date(time).toISOString();
}

/** Kubernetes' own precision, for times that people read. */
export function timestampInSeconds(time: number): string {
  return timestamp(time).replace(/\.\d+Z$/, 'Z');
}

/** One instant. It notes every deadline that it is asked about, so no rule can forget to set its timer. */
export class Moment {
  /** The earliest of the deadlines that have not passed. */
  nextDeadline = Infinity;

  constructor(readonly now: number) {}

  hasLasted(since: string, duration: number): boolean {
    const deadline = Date.parse(since) + duration;
    if (deadline <= this.now) return true;
    this.nextDeadline = Math.min(this.nextDeadline, deadline);
    return false;
  }
}
