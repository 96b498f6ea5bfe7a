import { stringAt } from '../../api/json.js';
import type { KubeObject } from '../../api/object.js';
import { conditionsOf, describeCondition, isStale, type Condition } from '../conditions.js';
import type { Sense, Signal } from './signal.js';
import { reportsError, reportsWait, toneOf, toneOfExplanation, wordsOf, type Tone } from './vocabulary.js';

/** Types that sum up the object. The first that is present speaks for it. */
const SUMMARIES = ['ready', 'available', 'healthy', 'succeeded', 'complete', 'completed', 'successful'];

/** Types that matter even beside a summary that is True. */
const VITAL = /^(?:ready|available|healthy|installed)$|\b(?:synced|reconciled)$/;

/** Types that record a decision, so that False is a refusal and not a wait. */
const DECISION = /^(?:accepted|admitted|valid|resolved refs|succeeded)$/;

/** Types for which False is as normal as True: an idle scaler, a finished run. */
const OPTIONAL = /^(?:active|running)$/;

const PAUSE = /\b(?:paused|suspended)$/;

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
  // An operator that retries for ever is no nearer to success for it, so the failure beside it stands.
  if (/\bretry/.test(wordsOf(reason))) return 'working';
  if (type === 'Reconciling' || type === 'Issuing') return 'reconciling';
  // A Deployment's reason for a rollout in mid-course, which many operators borrow.
  if (tone === 'working' || reason === 'ReplicaSetUpdated') return 'working';
  if (summary?.status === 'True' && predates(condition, summary)) return undefined;
  return tone === 'good' || reason === 'NewReplicaSetAvailable' ? undefined : 'working';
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
  const tone = toneOf(reason);
  const fails = tone === 'failed' && (status === 'False' || reportsError(`${reason} ${message}`));
  if (fails) return summary?.status === 'True' ? 'impaired' : 'failed';
  return status === 'False' && tone !== 'good' && tone !== 'resting' ? 'doubtful' : undefined;
}

function senseOf(condition: Condition, summary?: Condition): Sense | undefined {
  const name = wordsOf(condition.type);
  const lastWord = name.slice(name.lastIndexOf(' ') + 1);
  switch (toneOf(name)) {
    case 'failed':
      return senseOfFault(condition);
    case 'working':
      // In `ScalingActive` or `ProvisioningSucceeded`, the last word is the point.
      return (toneOf(lastWord) === 'good' ? senseOfGoal : senseOfActivity)(condition, summary);
    case 'good':
      return senseOfGoal(condition, summary);
    case 'waiting':
      return (lastWord === 'scheduled' ? senseOfGoal : senseOfLack)(condition, summary);
    case 'warning':
      return condition.status === 'True' ? 'impaired' : undefined;
    case 'resting':
      return undefined;
    case undefined:
      return senseOfOther(condition, summary);
  }
}

/** Operators leave a minor condition at the generation that last changed it, so those count only when all lag. */
function staleSignals(object: KubeObject, conditions: readonly Condition[], summary?: Condition): Signal[] {
  const allLag = conditions.every((each) => !each.observedGeneration || isStale(object, each));
  return conditions
    .filter((each) => isStale(object, each) && (allLag || each === summary || VITAL.test(wordsOf(each.type))))
    .map(({ type, observedGeneration }) => ({
      sense: 'stale',
      message: `${type} describes generation ${observedGeneration}, not ${object.metadata.generation}`,
    }));
}

/** What the `conditions` of a status, or of one of its parts, say. */
export function conditionSignals(object: KubeObject, holder: unknown): Signal[] {
  const conditions = currentConditions(holder);
  const summary = summaryOf(conditions);
  const signals = conditions.flatMap((condition): Signal[] => {
    const sense = isStale(object, condition) ? undefined : senseOf(condition, summary);
    if (!sense) return [];
    // `Ready=Unknown` says that a new attempt is under way.
    const superseded = sense === 'failed' && summary?.type === 'Ready' && summary.status === 'Unknown';
    return [{ sense: superseded ? 'working' : sense, message: describeCondition(condition) }];
  });
  return [...signals, ...staleSignals(object, conditions, summary)];
}
