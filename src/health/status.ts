import { isDeepStrictEqual } from 'node:util';
import type { BundleDeployment, BundleStatus } from '../api/types.js';
import { assess } from './assess.js';
import { installationOf, mergeConditions, statementsOf } from './conditions.js';
import type { Observation } from './observation.js';
import { Moment, policyOf } from './time.js';

export interface Next {
  status: BundleStatus;
  /** When a verdict may change with nothing else changing; Infinity for never. */
  wakeAt: number;
}

/**
 * The whole of a bundle's status, from its spec, the installer's record, what was observed and the time.
 * `request` is `requestOf(spec)`.
 */
export function nextStatus(
  { metadata, spec, status: previous = {} }: BundleDeployment,
  request: string | undefined,
  observation: Observation,
  now: number,
): Next {
  const moment = new Moment(now);
  const installation = installationOf(request, previous.install);
  const active = request === undefined ? undefined : previous.install?.active;
  const installing = request !== undefined && !active;
  const { release } = observation;
  // While the release's record cannot be read, the version that was last seen stands.
  const releaseVersion = release
    ? release.found && release.version
    : spec.observe?.helmRelease && previous.activeBundle;
  const activeBundle = active ? `${metadata.name}-${active.content}` : releaseVersion || undefined;
  const version = [active?.content, release?.found && release.version].filter(Boolean).join(' ') || undefined;

  const assessment =
    installing && !previous.health
      ? undefined
      : assess(observation, previous.health, {
          policy: policyOf(spec.health),
          moment,
          version: observation.lookupFailures.length > 0 ? previous.health?.version : version,
          installing,
        });
  const observedGeneration = metadata.generation ?? 0;
  const statements = statementsOf(installation, assessment, previous);
  const status: BundleStatus = {
    observedGeneration,
    conditions: mergeConditions(previous.conditions, statements, observedGeneration, now),
    activeBundle,
    resolvedSource: active?.resolvedSource,
    health: assessment?.health,
    inventory: assessment?.inventory ?? previous.inventory,
    install: previous.install,
  };
  return {
    status: Object.fromEntries(Object.entries(status).filter(([, value]) => value !== undefined)),
    wakeAt: moment.nextDeadline,
  };
}

function withoutWording({ conditions, health, ...rest }: BundleStatus): unknown {
  return {
    ...rest,
    conditions: conditions?.map(({ message: _, ...condition }) => condition),
    health: health && { ...health, findings: undefined, history: undefined },
  };
}

export function changeBetween(
  previous: BundleStatus = {},
  next: BundleStatus,
): 'none' | 'wording' | 'substance' {
  if (!isDeepStrictEqual(withoutWording(previous), withoutWording(next))) return 'substance';
  const same = isDeepStrictEqual([previous.conditions, previous.health], [next.conditions, next.health]);
  return same ? 'none' : 'wording';
}
