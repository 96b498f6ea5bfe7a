import { field, isRecord, recordsAt, stringAt } from '../../api/json.js';
import type { KubeObject } from '../../api/object.js';
import type { Context } from '../result.js';

const DECIMAL_SUFFIXES = ['n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E'];
const BINARY_SUFFIXES = ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];

/** A quantity in thousandths, so that sums of CPU stay exact. NaN if it is not one. */
function milliOf(quantity: unknown): number {
  const text = typeof quantity === 'string' || typeof quantity === 'number' ? String(quantity) : '';
  const [, digits, suffix = ''] = /^([\d.]+(?:e\d+)?)([a-zA-Z]{0,2})$/.exec(text) ?? [];
  const binary = BINARY_SUFFIXES.indexOf(suffix);
  const decimal = DECIMAL_SUFFIXES.indexOf(suffix);
  if (binary < 0 && decimal < 0) return NaN;
  return Math.round(Number(digits) * (binary < 0 ? 1000 ** (decimal - 3) : 1024 ** binary) * 1000);
}

/** What one more pod would add to a quota's resource, such as `pods`, `cpu` or `limits.memory`. */
function demandOf(podSpec: unknown, resource: string): number {
  if (resource === 'pods' || resource === 'count/pods') return milliOf(1);
  const name = resource.replace(/^(requests|limits)\./, '');
  return recordsAt(podSpec, 'containers').reduce((sum, { resources }) => {
    const request = resource.startsWith('limits.') ? undefined : field(resources, 'requests', name);
    return sum + milliOf(request ?? field(resources, 'limits', name) ?? 0);
  }, 0);
}

function shortagesOf(quota: KubeObject, podSpec: unknown): string[] {
  const hard = field(quota.status, 'hard');
  const scoped = field(quota.spec, 'scopes') ?? field(quota.spec, 'scopeSelector');
  if (!isRecord(hard) || scoped) return [];
  return Object.keys(hard).flatMap((resource) => {
    const demand = demandOf(podSpec, resource);
    const exceeded =
      demand > 0 && milliOf(field(quota.status, 'used', resource)) + demand > milliOf(hard[resource]);
    const limit = [resource, stringAt(hard, resource)].filter(Boolean).join('=');
    return exceeded ? `another pod would exceed quota ${quota.metadata.name} (${limit})` : [];
  });
}

/** StatefulSets, DaemonSets and Jobs report a refused pod only in an Event, so the sum is done again here. */
export function quotaCause(owner: KubeObject, context: Context): string | undefined {
  const { namespace } = owner.metadata;
  const quotas = context.find({ group: '', version: 'v1', kind: 'ResourceQuota', namespace }) ?? [];
  return quotas.flatMap((quota) => shortagesOf(quota, field(owner.spec, 'template', 'spec'))).sort()[0];
}
