/** Worst first. */
export const VERDICTS = ['Broken', 'Unknown', 'Progressing', 'Impaired', 'Healthy'] as const;
export type Verdict = (typeof VERDICTS)[number];

/** Why a verdict is Unknown. The first that applies is the reason of the `Healthy` condition. */
export const UNKNOWN_REASONS = ['InvalidProbe', 'ProbeError', 'ObjectLookupFailure', 'AllIgnored'] as const;
export type UnknownReason = (typeof UNKNOWN_REASONS)[number];

/** Sorts the worst verdict first. */
export function compareVerdicts(a: Verdict, b: Verdict): number {
  return VERDICTS.indexOf(a) - VERDICTS.indexOf(b);
}

export function worstOf(verdicts: readonly Verdict[]): Verdict {
  return VERDICTS.find((verdict) => verdicts.includes(verdict)) ?? 'Healthy';
}

export function passes(verdict: Verdict): boolean {
  return verdict === 'Healthy' || verdict === 'Impaired';
}
