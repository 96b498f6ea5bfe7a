import type { BundleDeployment, Health } from '../api/types.js';
import { revisionNumber, type ReleaseName } from '../members/helm/history.js';

export interface Release extends ReleaseName {
  /** The present revision. */
  revision?: number;
  /** The last one that worked, while a rollback could help. Helm may have pruned it since. */
  rollbackTo?: number;
}

/**
 * A bad revision can pass until its first crash, and so be recorded as Healthy. One that was Broken when it was
 * replaced is therefore passed over.
 */
function lastGoodRevision(
  { lastHealthy, healthyBefore, history }: Health,
  current?: string,
): string | undefined {
  return [lastHealthy?.revision, healthyBefore?.revision].find(
    (revision) =>
      revision &&
      revision !== current &&
      history?.findLast((entry) => entry.revision === revision)?.state !== 'Broken',
  );
}

/** The Helm release that a bundle observes. */
export function releaseOf({ spec, status }: BundleDeployment, upgradeFailed: boolean): Release | undefined {
  const { helmRelease } = spec.observe ?? {};
  if (!helmRelease) return undefined;
  const { health, activeBundle } = status ?? {};
  const revision = revisionNumber(activeBundle);
  const failed = revision && (upgradeFailed || health?.state === 'Broken');
  const rollbackHelps = failed && health && health.rootCause?.kind !== 'Node';
  const rollbackTo = rollbackHelps ? revisionNumber(lastGoodRevision(health, activeBundle)) : undefined;
  return { name: helmRelease.name, namespace: helmRelease.namespace, revision, rollbackTo };
}
