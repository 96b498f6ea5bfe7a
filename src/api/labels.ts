import { stringAt } from './json.js';

export interface LabelRequirement {
  key: string;
  operator: 'In' | 'NotIn' | 'Exists' | 'DoesNotExist';
  values?: string[];
}

export interface LabelSelector {
  matchLabels?: Record<string, string>;
  matchExpressions?: LabelRequirement[];
}

function meets({ key, operator, values = [] }: LabelRequirement, labels: unknown): boolean {
  const value = stringAt(labels, key);
  if (operator === 'Exists') return value !== undefined;
  if (operator === 'DoesNotExist') return value === undefined;
  return (value !== undefined && values.includes(value)) === (operator === 'In');
}

/** An empty or absent selector matches everything. */
export function matchesLabels(selector: LabelSelector | undefined, labels: unknown): boolean {
  return (
    Object.entries(selector?.matchLabels ?? {}).every(([key, value]) => stringAt(labels, key) === value) &&
    (selector?.matchExpressions ?? []).every((requirement) => meets(requirement, labels))
  );
}

function formatRequirement({ key, operator, values = [] }: LabelRequirement): string {
  if (operator === 'Exists') return key;
  if (operator === 'DoesNotExist') return `!${key}`;
  return `${key} ${operator.toLowerCase()} (${values.join(',')})`;
}

/** The form that `kubectl -l` and the `labelSelector` parameter take. */
export function formatSelector(selector: LabelSelector | undefined): string {
  return [
    ...Object.entries(selector?.matchLabels ?? {}).map(([key, value]) => `${key}=${value}`),
    ...(selector?.matchExpressions ?? []).map(formatRequirement),
  ].join(',');
}
