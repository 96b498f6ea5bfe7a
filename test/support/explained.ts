import { API_VERSION } from '../../src/api/names.js';
import type { BundleDeployment, BundleStatus, Cause, Finding, Memory } from '../../src/api/types.js';

export const SCREEN = { colour: false, now: Date.parse('2030-01-31T12:00:00Z'), width: 80 };
export const SINCE = '2030-01-31T11:56:00Z';
export const WEB = { apiVersion: 'apps/v1', kind: 'Deployment', namespace: 'shop', name: 'web' };

export function entry(kind: string, name: string, memory: Memory = {}) {
  return { apiVersion: 'v1', kind, namespace: 'shop', name, memory };
}

export function finding(rest: Partial<Finding> = {}): Finding {
  return {
    object: WEB,
    verdict: 'Broken',
    message: 'Available=False (0/1 available)',
    since: SINCE,
    ...rest,
  };
}

export function podCause(name: string, rest: Partial<Cause>): Cause {
  return { reason: 'Starting', object: { kind: 'Pod', namespace: 'shop', name }, ...rest };
}

export function installed(status: 'True' | 'False' | 'Unknown', reason: string, message = ''): BundleStatus {
  return { conditions: [{ type: 'Installed', status, reason, message, lastTransitionTime: SINCE }] };
}

/** The health that these findings, worst first, add up to. */
export function judged(...findings: Finding[]): BundleStatus {
  return { health: { state: findings[0]?.verdict ?? 'Healthy', objects: '2/3', findings } };
}

export function bundleWith(status: BundleStatus, name = 'shop', spec = {}): BundleDeployment {
  return {
    apiVersion: API_VERSION,
    kind: 'BundleDeployment',
    metadata: { name, generation: 2 },
    spec,
    status: { observedGeneration: 2, ...status },
  };
}
