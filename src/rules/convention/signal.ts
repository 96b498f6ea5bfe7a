import type { KubeObject } from '../../api/object.js';
import { compareText } from '../../api/text.js';
import { describeCondition, type Condition } from '../conditions.js';
import { PASS, type Outcome, type Result } from '../result.js';

/** What one part of a status can say, and its outcome. Where parts disagree, the earliest entry here decides. */
const OUTCOMES = {
  /** The operator has given up. */
  halted: 'Failed',
  /** The operator is at work on the whole object, so a failure beside it belongs to an earlier attempt. */
  reconciling: 'Working',
  failed: 'Failed',
  /** Stopped on purpose, so not expected to be ready. */
  resting: 'Pass',
  stale: 'Stale',
  working: 'Working',
  unready: 'NotReady',
  /** Serving short of its replicas, or still running. Neither one eviction nor a long run may page. */
  incomplete: 'Awaiting',
  impaired: 'Impaired',
  good: 'Pass',
  /** A hint that counts only while nothing says that all is well. */
  doubtful: 'Awaiting',
} as const satisfies Record<string, Outcome>;

export type Sense = keyof typeof OUTCOMES;

export interface Signal {
  sense: Sense;
  /** What was seen, in the operator's own words. */
  message: string;
  condition?: Condition;
}

/** An operator's own rule. It is given what the conventions read in an object, and returns what is really so. */
export type Correction = (object: KubeObject, signals: Signal[]) => Signal[];

/** The signal of a condition, or none if the condition is absent. */
export function signalsFor(sense: Sense, condition: Condition | undefined): Signal[] {
  return condition ? [{ sense, message: describeCondition(condition), condition }] : [];
}

const PRECEDENCE = Object.keys(OUTCOMES);
const MESSAGES_SHOWN = 3;

export function withSense(signals: readonly Signal[], ...senses: Sense[]): Signal[] {
  return signals.filter(({ sense }) => senses.includes(sense));
}

export function isSilent(signals: readonly Signal[]): boolean {
  return signals.every(({ sense }) => sense === 'doubtful');
}

function messagesOf(signals: readonly Signal[], sense: Sense): string[] {
  return [...new Set(withSense(signals, sense).map(({ message }) => message))].sort(compareText);
}

/** The outcome of the leading sense, with what was seen of it. A status that says nothing passes. */
export function decide(signals: readonly Signal[]): Result {
  const leading = signals
    .map(({ sense }) => sense)
    .sort((a, b) => PRECEDENCE.indexOf(a) - PRECEDENCE.indexOf(b))[0];
  if (leading === undefined || OUTCOMES[leading] === 'Pass') return PASS;
  // What an operator is retrying is what the admin needs to read if the deadline passes.
  const retried = leading === 'reconciling' ? messagesOf(signals, 'failed') : [];
  const messages = [...messagesOf(signals, leading), ...retried];
  const more = messages.length - MESSAGES_SHOWN;
  const shown = [...messages.slice(0, MESSAGES_SHOWN), ...(more > 0 ? [`and ${more} more`] : [])];
  return { outcome: OUTCOMES[leading], message: shown.join('; ') };
}
