import type { KubeObject } from '../../api/object.js';
import { compareText } from '../../api/text.js';
import { describeCondition, type Condition } from '../conditions.js';
import { timeAt } from '../fields.js';
import { PASS, RETRIED_ERROR_GRACE_MS, type Context, type Result } from '../result.js';

/**
 * What one part of a status can say, and the result that follows. This is the order of precedence: where parts
 * disagree, the earliest entry decides. docs/custom-resources.md has the same table.
 */
const RESULTS = {
  /** A failure for good: the operator has given up, or the object has expired. */
  terminal: { outcome: 'Failed' },
  failed: { outcome: 'Failed' },
  /** An error that is retried and usually passes, such as a timeout. */
  retrying: { outcome: 'Failed', grace: RETRIED_ERROR_GRACE_MS },
  /** Something that it needs is not there. That is common at the start, and an outage once the object has worked. */
  unresolved: { outcome: 'NotReady', grace: RETRIED_ERROR_GRACE_MS },
  /** Stopped on purpose, so not expected to be ready. */
  stopped: { outcome: 'Pass' },
  /** Waits for a person, for as long as that takes. */
  held: { outcome: 'Working', timeLimit: Infinity },
  stale: { outcome: 'Stale' },
  working: { outcome: 'Working' },
  unready: { outcome: 'NotReady' },
  /** A run that has not ended. However long it takes, it must not page. */
  running: { outcome: 'Awaiting', underWay: true },
  /** Serving short of its replicas. One eviction must not page. */
  incomplete: { outcome: 'Awaiting' },
  overdue: { outcome: 'Impaired', causes: [{ reason: 'Overdue' }] },
  /** A fault that the object can survive. `weigh` makes it `failed` if nothing shows that the object still serves. */
  degraded: { outcome: 'Impaired' },
  impaired: { outcome: 'Impaired' },
  good: { outcome: 'Pass' },
  /** A hint that counts only while nothing says that all is well. */
  doubtful: { outcome: 'Awaiting' },
} satisfies Record<string, Partial<Result> & Record<string, unknown>>;

export type Sense = keyof typeof RESULTS;

/** One piece of evidence from a status. */
export interface Signal {
  sense: Sense;
  /** What was seen, in the operator's own words. */
  message: string;
  /** The operator's reason and message alone, if it gave any. */
  explanation?: string;
  /** The condition that it came from, if any. */
  condition?: Condition;
  /** It speaks for the whole object, as `Ready` and `phase` do. */
  summary?: boolean;
  /** It came from a flag, such as `ready: false`. */
  flag?: boolean;
}

/** An operator's own rule. It is given what the conventions read in an object, and returns what is really so. */
export type Correction = (object: KubeObject, signals: Signal[], context: Context) => Signal[];

/** The signal of a condition, or none if the condition is absent. */
export function signalsFor(sense: Sense, condition: Condition | undefined): Signal[] {
  if (!condition) return [];
  const explanation = `${condition.reason} ${condition.message}`.trim();
  return [{ sense, message: describeCondition(condition), explanation, condition }];
}

export function withSense(signals: readonly Signal[], ...senses: Sense[]): Signal[] {
  return signals.filter(({ sense }) => senses.includes(sense));
}

export function hasSense(signals: readonly Signal[], ...senses: Sense[]): boolean {
  return signals.some(({ sense }) => senses.includes(sense));
}

/** Gives the sense `to` to the signals that have one of the senses `from`. */
export function recast(signals: readonly Signal[], from: readonly Sense[], to: Sense): Signal[] {
  return signals.map((signal) => (from.includes(signal.sense) ? { ...signal, sense: to } : signal));
}

export function isSilent(signals: readonly Signal[]): boolean {
  return signals.every(({ sense }) => sense === 'doubtful');
}

/** Whether the object's summary says that it works. A summary condition outranks a phase or a flag. */
export function isVouchedFor(signals: readonly Signal[]): boolean {
  const summaries = signals.filter(({ summary }) => summary);
  const condition = summaries.find((each) => each.condition)?.condition;
  if (condition) return condition.status === 'True';
  return hasSense(summaries, 'good') && !hasSense(summaries, 'failed', 'working', 'unready');
}

const PRECEDENCE = Object.keys(RESULTS);
const MESSAGES_SHOWN = 3;

function describe(signals: readonly Signal[]): string {
  const messages = [...new Set(signals.map(({ message }) => message))].sort(compareText);
  const more = messages.length - MESSAGES_SHOWN;
  return [...messages.slice(0, MESSAGES_SHOWN), ...(more > 0 ? [`and ${more} more`] : [])].join('; ');
}

/** The result of the sense that comes first, with what was seen of it. A status that says nothing passes. */
export function decide(signals: readonly Signal[]): Result {
  const [sense] = signals
    .map((each) => each.sense)
    .sort((a, b) => PRECEDENCE.indexOf(a) - PRECEDENCE.indexOf(b));
  if (sense === undefined || RESULTS[sense].outcome === 'Pass') return PASS;
  const leading = withSense(signals, sense);
  // "Reconciling" alone does not tell an admin what is lacking.
  const lacking =
    sense === 'working' ? withSense(signals, 'unready').filter(({ explanation }) => explanation) : [];
  const result: Result = { ...RESULTS[sense], message: describe([...leading, ...lacking]) };
  // An error's grace runs from when it began, however often other conditions have changed since.
  const began = leading.flatMap(({ condition }) => timeAt(condition?.raw, 'lastTransitionTime') ?? []);
  return result.grace && began.length > 0 ? { ...result, changedAt: Math.min(...began) } : result;
}
