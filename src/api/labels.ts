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

const LABEL_VALUE = /^([A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?)?$/;
const LABEL_KEY = /^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?\/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$/;

/** Names a key or value that no label can have. */
export function selectorProblem({
  matchLabels = {},
  matchExpressions = [],
}: LabelSelector): string | undefined {
  const key = [...Object.keys(matchLabels), ...matchExpressions.map((each) => each.key)].find(
    (each) => !LABEL_KEY.test(each),
  );
  if (key !== undefined) return `"${key}" is not a valid label key`;
  const values = [...Object.values(matchLabels), ...matchExpressions.flatMap((each) => each.values ?? [])];
  const value = values.find((each) => !LABEL_VALUE.test(each));
  return value === undefined ? undefined : `"${value}" is not a valid label value`;
}

/** Reads what `kubectl -l` takes. It throws for anything else. */
export function parseSelector(text: string): LabelSelector {
  const matchExpressions = text.split(/,(?![^(]*\))/).map((term): LabelRequirement => {
    const [, not, key, operator, value = ''] =
      /^\s*(!?)\s*([^\s!=()]+)\s*(?:(==?|!=|(?<=\s)(?:not)?in(?=\s*\())\s*(.*?))?\s*$/.exec(term) ?? [];
    if (!key || (not && operator))
      throw new Error(`${JSON.stringify(term)} is not a label requirement; write it as team=shop`);
    if (!operator) return { key, operator: not ? 'DoesNotExist' : 'Exists' };
    const values = operator.endsWith('in')
      ? value
          .replace(/^\((.*)\)$/, '$1')
          .split(',')
          .map((each) => each.trim())
      : [value];
    return { key, operator: operator === '!=' || operator === 'notin' ? 'NotIn' : 'In', values };
  });
  const problem = selectorProblem({ matchExpressions });
  if (problem) throw new Error(problem);
  return { matchExpressions };
}
