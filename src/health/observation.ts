import type { InventoryEntry } from '../api/types.js';
import type { Result } from '../rules/result.js';
import type { Sighting } from './sighting.js';

export interface Member {
  entry: InventoryEntry;
  /** Absent for an object that an install is still bringing in or taking out. */
  sighting?: Sighting;
  /** It matches `spec.health.ignore`. */
  ignored?: boolean;
}

export type Release =
  | { found: false; name: string }
  | { found: true; /** Chart, version and revision. */ version: string; result: Result };

/** Everything that was seen of one bundle at one moment. */
export interface Observation {
  members: readonly Member[];
  /** Present when a Helm release is observed and its record could be read. */
  release?: Release;
  /** Why the list of members may be incomplete. */
  lookupFailures: readonly string[];
  /** What a reader should know, though it changes no verdict: that a kind being looked for is not served. */
  notes?: readonly string[];
  /** What is wrong with the probes themselves: invalid (Unknown), or selecting nothing (Impaired). */
  probeProblems: readonly Result[];
}

/** False when all that could be seen passes, so that nothing can turn Broken. */
export function mayAlarm({ members, release }: Observation): boolean {
  const fails = ({ sighting }: Member): boolean =>
    sighting?.state === 'absent' ||
    (sighting?.state === 'present' && sighting.results.some(({ outcome }) => outcome !== 'Pass'));
  return (
    members.some(fails) || (release !== undefined && (!release.found || release.result.outcome !== 'Pass'))
  );
}
