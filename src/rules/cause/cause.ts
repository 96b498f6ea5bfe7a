import { compareText, plural, truncate } from '../../api/text.js';

/** The most telling first. */
const CAUSE_KINDS = [
  'node',
  'image',
  'crash',
  'config',
  'scheduling',
  'exit',
  'readiness',
  'starting',
] as const;

/** Why one pod does not run as it should. */
export interface Cause {
  kind: (typeof CAUSE_KINDS)[number];
  /** Completes "pod NAME is ..." and "3 pods are ...". */
  text: string;
  /** The same without what is peculiar to this pod. Pods that share it are counted together. */
  shared?: string;
}

export interface Diagnosis extends Cause {
  pod: string;
}

const MAX_CAUSES = 3;
const MAX_CAUSE_BYTES = 400;

type Group = [Diagnosis, ...Diagnosis[]];

function groupByCause(diagnoses: readonly Diagnosis[]): Group[] {
  const groups = new Map<string, Group>();
  for (const diagnosis of diagnoses) {
    const key = diagnosis.shared ?? diagnosis.text;
    const group = groups.get(key);
    if (group) group.push(diagnosis);
    else groups.set(key, [diagnosis]);
  }
  return [...groups.values()];
}

function describeGroup([first, ...others]: Group): string {
  if (others.length === 0) return `pod ${first.pod} is ${first.text}`;
  const alike = others.every(({ text }) => text === first.text);
  return `${others.length + 1} pods are ${alike ? first.text : first.shared}`;
}

function compareGroups(a: Group, b: Group): number {
  return (
    CAUSE_KINDS.indexOf(a[0].kind) - CAUSE_KINDS.indexOf(b[0].kind) ||
    b.length - a.length ||
    compareText(describeGroup(a), describeGroup(b))
  );
}

/** Names the few most telling causes and counts the pods that have others. */
export function summarize(diagnoses: readonly Diagnosis[]): string | undefined {
  const groups = groupByCause(diagnoses).sort(compareGroups);
  const parts = groups.slice(0, MAX_CAUSES).map((group) => truncate(describeGroup(group), MAX_CAUSE_BYTES));
  const rest = groups.slice(MAX_CAUSES).flat().length;
  if (rest > 0) parts.push(`and ${plural(rest, 'more pod')}`);
  return parts.join('; ') || undefined;
}
