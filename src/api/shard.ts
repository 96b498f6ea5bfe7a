import { hashOf } from './hash.js';
import { formatSelector, parseSelector, type LabelRequirement, type LabelSelector } from './labels.js';
import { CONTROLLER_NAME, SHARD_LABEL, SHARD_SELECTOR_ANNOTATION } from './names.js';
import type { ObjectMeta } from './object.js';

/** The replicas that run with one `--shard-selector`. A controller without the flag is a shard that selects all. */
export interface Shard {
  /** The name of its Lease. */
  lease: string;
  selector: LabelSelector;
}

const OPPOSITES = { In: 'NotIn', NotIn: 'In', Exists: 'DoesNotExist', DoesNotExist: 'Exists' } as const;

/** One spelling for all the ways to order and space a selector. Lease names rest on it, so it must never change. */
export function canonicalSelector({ matchExpressions = [] }: LabelSelector): string {
  const terms = matchExpressions.map((requirement) => {
    const values = [...new Set(requirement.values)].sort();
    return requirement.operator === 'In' && values.length === 1
      ? `${requirement.key}=${values.join()}`
      : formatSelector({ matchExpressions: [{ ...requirement, values }] });
  });
  return [...new Set(terms)].sort().join();
}

/** The selectors on the usual label get names that a person or a chart can predict, to write them into RBAC rules. */
function leaseSuffix(selector: string): string {
  if (selector === `!${SHARD_LABEL}`) return 'main';
  const [, key, value] = /^(.*?)=([a-z0-9]([-a-z0-9]*[a-z0-9])?)$/.exec(selector) ?? [];
  if (key === SHARD_LABEL) return `shard-${value}`;
  const words =
    selector
      .toLowerCase()
      .slice(-40)
      .match(/[a-z0-9]+/g) ?? [];
  return ['selector', ...words, hashOf(selector)].join('-');
}

/** For a selector that `parseSelector` returned. */
export function shardFor(selector: LabelSelector): Shard {
  return { lease: `${CONTROLLER_NAME}-${leaseSuffix(canonicalSelector(selector))}`, selector };
}

/** The shard that a Lease belongs to, if any. */
export function shardOfLease({ name, annotations }: ObjectMeta): Shard | undefined {
  if (name === CONTROLLER_NAME) return { lease: name, selector: {} };
  try {
    const shard = shardFor(parseSelector(annotations?.[SHARD_SELECTOR_ANNOTATION] ?? ''));
    return shard.lease === name ? shard : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Selects everything that none of the shards selects. It may select more, because a selector has no "or" with which
 * to negate one that has several requirements.
 */
export function selectorOutside(shards: readonly Shard[]): LabelSelector {
  const matchExpressions = shards.flatMap(
    ({ selector: { matchExpressions: all = [] } }): LabelRequirement[] =>
      all.length === 1 ? all.map((only) => ({ ...only, operator: OPPOSITES[only.operator] })) : [],
  );
  return { matchExpressions };
}

/** The labels that a new bundle needs for the shard to select it. */
export function labelsFor({ selector: { matchExpressions = [] } }: Shard): Record<string, string> {
  const labels: Record<string, string> = {};
  for (const { key, operator, values = [] } of matchExpressions) {
    if (operator === 'In' || operator === 'Exists') labels[key] = values[0] ?? labels[key] ?? '';
  }
  return labels;
}
