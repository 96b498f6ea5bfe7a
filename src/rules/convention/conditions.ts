import { field, stringAt } from '../../api/json.js';
import type { KubeObject } from '../../api/object.js';
import { conditionsOf, describeLag, isStale, type Condition } from '../conditions.js';
import { signalsFor, type Sense, type Signal } from './signal.js';
import {
  reportsError,
  reportsWait,
  runsOnce,
  toneOf,
  toneOfExplanation,
  wordsOf,
  type Tone,
} from './vocabulary.js';

/** Types that sum up the object. The first that is present speaks for it. */
const SUMMARIES = [
  'ready',
  'available',
  'healthy',
  'succeeded',
  'complete',
  'completed',
  'successful',
  'done',
  'finished',
];

/** Types that matter even beside a summary that is True. */
const VITAL = /^(?:ready|available|healthy|installed)$|\b(?:synced|reconciled)$/;

/** Types that record a decision, so that False is a refusal and not a wait. */
const DECISION = /^(?:admitted|resolved refs|succeeded)$|\b(?:accepted|valid)$/;

/** Types for which False is as normal as True: an idle scaler, a finished run. */
const OPTIONAL = /^(?:active|running)$/;

const PAUSE = /\b(?:paused|suspended)$/;

/** Types that say that the whole object was stopped on purpose. */
const STOP = /^(?:stopped|hibernated|hibernating)$/;

/** A Deployment's reasons for `Progressing=True`, which operators borrow for whatever they roll out. */
const ROLLING = /(?:Set|Controller)(?:Created|Updated)$/;
const ROLLED_OUT = /^New\w+Available$/;

/** The newest of each type, since some operators append to the list and never update it. Ties all count. */
export function currentConditions(holder: unknown): Condition[] {
  const newest = new Map<string, Condition>();
  return conditionsOf(holder).filter((condition) => {
    const first = newest.get(condition.type) ?? condition;
    newest.set(condition.type, first);
    return (
      condition.changedAt === first.changedAt && condition.observedGeneration === first.observedGeneration
    );
  });
}

function summaryOf(conditions: readonly Condition[]): Condition | undefined {
  return SUMMARIES.flatMap((name) => conditions.filter(({ type }) => type.toLowerCase() === name))[0];
}

/** Whether the holder has a summary condition that is True. */
export function isVouchedFor(holder: unknown): boolean {
  return summaryOf(currentConditions(holder))?.status === 'True';
}

export function hasPauseCondition(holder: unknown): boolean {
  return currentConditions(holder).some(({ type, status }) => status === 'True' && PAUSE.test(wordsOf(type)));
}

function explanationOf({ reason, message }: Condition): Tone | undefined {
  return toneOfExplanation(reason, message);
}

function predates(condition: Condition, other: Condition): boolean {
  return (condition.changedAt ?? Infinity) < (other.changedAt ?? -Infinity);
}

/** `Degraded`, `ReconcileFailed`, `Stalled`: True is the bad state. */
function senseOfFault({ type, status }: Condition): Sense | undefined {
  if (status !== 'True') return status === 'False' ? 'good' : undefined;
  return /\b(?:stalled|terminal)\b/.test(wordsOf(type)) ? 'halted' : 'failed';
}

/** `Reconciling`, `Progressing`, `Upgrading`: True while the work lasts, and for some operators ever after. */
function senseOfActivity(condition: Condition, summary?: Condition): Sense | undefined {
  const { type, status, reason } = condition;
  const tone = toneOf(reason);
  if (status !== 'True') return status === 'False' && tone === 'failed' ? 'failed' : undefined;
  if (type === 'Reconciling') return 'reconciling';
  if (tone === 'working' || ROLLING.test(reason) || /\bretry/.test(wordsOf(reason))) return 'working';
  if (summary?.status === 'True' && predates(condition, summary)) return undefined;
  const ended = ROLLED_OUT.test(reason) || (tone === 'good' && !reason.endsWith('Started'));
  return ended ? undefined : 'working';
}

/** A goal that is reached, unless its reason takes that back. */
function senseOfReachedGoal(condition: Condition): Sense {
  const name = wordsOf(condition.type);
  if (/^(?:completed?|finished)$/.test(name) && toneOf(condition.reason) === 'failed') return 'failed';
  return name === 'running' && explanationOf(condition) === 'working' ? 'working' : 'good';
}

/** `Ready`, `Synced`, `DatabaseAvailable`: True is the good state. */
function senseOfGoal(condition: Condition, summary?: Condition): Sense | undefined {
  if (condition.status === 'True') return senseOfReachedGoal(condition);
  const [name, tone] = [wordsOf(condition.type), explanationOf(condition)];
  if (tone === 'resting') return condition === summary ? 'resting' : undefined;
  const minor = (summary?.status === 'True' && !VITAL.test(name)) || (summary && OPTIONAL.test(name));
  // Knative's and Cluster API's conditions grade themselves.
  const severity = stringAt(condition.raw, 'severity');
  if (condition.status === 'Unknown' || severity === 'Info') return minor ? undefined : 'working';
  if (severity === 'Error' || toneOf(condition.reason) === 'failed') return 'failed';
  if (tone === 'failed') return minor ? 'impaired' : 'failed';
  if (minor) return undefined;
  if (tone === 'working') return 'working';
  return DECISION.test(name) && !reportsWait(condition.reason, condition.message) ? 'failed' : 'unready';
}

/** `NotReady`, `Pending`: True says that something is lacking. */
function senseOfLack(condition: Condition, summary?: Condition): Sense | undefined {
  if (condition.status !== 'True' || summary?.status === 'True') return undefined;
  const tone = explanationOf(condition);
  return tone === 'failed' || tone === 'working' ? tone : 'unready';
}

/** A type of unknown polarity counts for what its reason says. More often than not, False is the bad state. */
function senseOfOther({ status, reason, message }: Condition, summary?: Condition): Sense | undefined {
  if (status === 'Unknown') return 'doubtful';
  const tone = reason === '' && reportsError(message) ? 'failed' : toneOf(reason);
  const fails = tone === 'failed' && (status === 'False' || reportsError(`${reason} ${message}`));
  if (fails) return summary?.status === 'True' ? 'impaired' : 'failed';
  return status === 'False' && tone !== 'good' && tone !== 'resting' ? 'doubtful' : undefined;
}

/** `Warning`, `PartiallyReady`: no worse than a warning, unless it reports an error and nothing vouches for the whole. */
function senseOfWarning({ status, message }: Condition, summary?: Condition): Sense | undefined {
  if (status !== 'True') return undefined;
  return !summary && reportsError(message) ? 'failed' : 'impaired';
}

function senseOf(condition: Condition, summary?: Condition): Sense | undefined {
  const name = wordsOf(condition.type);
  const lastWord = name.slice(name.lastIndexOf(' ') + 1);
  switch (toneOf(name)) {
    case 'failed':
      return senseOfFault(condition);
    case 'working':
      // In `ScalingActive` or `ProvisioningSucceeded`, the last word is the point. Not so in `ScalingUp`.
      return (toneOf(lastWord) === 'good' && lastWord !== 'up' ? senseOfGoal : senseOfActivity)(
        condition,
        summary,
      );
    case 'good':
      return senseOfGoal(condition, summary);
    case 'waiting':
      return (lastWord === 'scheduled' ? senseOfGoal : senseOfLack)(condition, summary);
    case 'warning':
      return senseOfWarning(condition, summary);
    case 'resting':
      return condition.status === 'True' && STOP.test(name) ? 'resting' : undefined;
    case undefined:
      return senseOfOther(condition, summary);
  }
}

/** Operators leave a minor condition at the generation that last changed it, so those count only when all lag. */
function staleSignals(object: KubeObject, conditions: readonly Condition[], summary?: Condition): Signal[] {
  const allLag = conditions.every((each) => !each.observedGeneration || isStale(object, each));
  return conditions
    .filter((each) => isStale(object, each) && (allLag || each === summary || VITAL.test(wordsOf(each.type))))
    .map((each) => ({ sense: 'stale', message: describeLag(object, each) }));
}

/** A run that has only begun has not reached its goal. */
function isUnfinishedRun(kind: string, { type, status, reason }: Condition, summary?: Condition): boolean {
  const begun =
    status === 'True' && /^(?:Created|Started|Running)$/.test(type) && !reason.startsWith('Succe');
  return begun && !summary && runsOnce(kind);
}

/** What the `conditions` of a status, or of one of its parts, say. */
export function conditionSignals(object: KubeObject, holder: unknown): Signal[] {
  const written = field(holder, 'conditions');
  if (Array.isArray(written) && written.length === 0)
    return [{ sense: 'doubtful', message: 'no conditions yet' }];
  const conditions = currentConditions(holder);
  const summary = summaryOf(conditions);
  const signals = conditions.flatMap((condition): Signal[] => {
    const sense = isStale(object, condition) ? undefined : senseOf(condition, summary);
    if (!sense) return [];
    if (sense === 'good' && isUnfinishedRun(object.kind, condition, summary))
      return signalsFor('incomplete', condition);
    // `Ready=Unknown` says that a new attempt is under way.
    const superseded = sense === 'failed' && summary?.type === 'Ready' && summary.status === 'Unknown';
    return signalsFor(superseded ? 'working' : sense, condition);
  });
  return [...signals, ...staleSignals(object, conditions, summary)];
}
