import { compareText } from '../../api/text.js';
import type { Outcome, Result } from '../result.js';

/** What one part of a status can say, and its outcome. Where parts disagree, the earliest entry here decides. */
const OUTCOMES = {
  /** The operator has given up. */
  halted: 'Failed',
  /** The operator is at work on the whole object, so a failure beside it belongs to an earlier attempt. */
  reconciling: 'Working',
  failed: 'Failed',
  stale: 'Stale',
  working: 'Working',
  unready: 'NotReady',
  /** Short of its replicas, but serving. One eviction must not page. */
  short: 'Awaiting',
  impaired: 'Impaired',
  good: 'Pass',
  /** A phase that the vocabulary lacks. */
  unrecognised: 'Awaiting',
} as const satisfies Record<string, Outcome>;

export type Sense = keyof typeof OUTCOMES;

export interface Signal {
  sense: Sense;
  /** What was seen, in the operator's own words. */
  message: string;
}

const PRECEDENCE = Object.keys(OUTCOMES);
const MESSAGES_SHOWN = 3;

export function says(signals: readonly Signal[], ...senses: Sense[]): boolean {
  return signals.some(({ sense }) => senses.includes(sense));
}

/** The outcome of the leading sense, with what was seen of it. A status that says nothing passes. */
export function decide(signals: readonly Signal[]): Result {
  const leading = PRECEDENCE.flatMap((sense) => signals.filter((signal) => signal.sense === sense))[0]?.sense;
  if (leading === undefined || leading === 'good') return { outcome: 'Pass', message: '' };
  const seen = signals.filter(({ sense }) => sense === leading).map(({ message }) => message);
  const messages = [...new Set(seen)].sort(compareText);
  const more = messages.length - MESSAGES_SHOWN;
  const shown = [...messages.slice(0, MESSAGES_SHOWN), ...(more > 0 ? [`and ${more} more`] : [])];
  return { outcome: OUTCOMES[leading], message: shown.join('; ') };
}
