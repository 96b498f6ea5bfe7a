import { stringAt } from '../../api/json.js';
import type { KubeObject } from '../../api/object.js';
import { conditionsOf, describeCondition, isStale, type Condition } from '../conditions.js';
import type { Sense, Signal } from './signal.js';
import { toneOf, toneOfExplanation, wordsOf, type Tone } from './vocabulary.js';

/** Types that sum up the object. The first that is present speaks for it. */
const SUMMARIES = ['ready', 'available', 'healthy', 'succeeded', 'complete', 'completed', 'successful'];

/** Types that matter even beside a summary that is True. */
const VITAL = /^(?:ready|available|healthy)$|\b(?:synced|reconciled)$/;

/** Types for which False is as normal as True: an idle scaler, a finished run, nothing pending. */
const OPTIONAL = /^(?:active|running)$/;

/** The newest condition of each type, since some operators append to the list and never update it. */
function currentConditions(holder: unknown): Condition[] {
  return conditionsOf(holder).filter(({ type }, index, all) => type !== all[index - 1]?.type);
}

function summaryOf(conditions: readonly Condition[]): Condition | undefined {
  return SUMMARIES.flatMap((name) => conditions.filter(({ type }) => wordsOf(type) === name))[0];
}

/** Whether the holder has a summary condition that is True. */
export function isVouchedFor(holder: unknown): boolean {
  return summaryOf(currentConditions(holder))?.status === 'True';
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
  if (status !== 'True') return tone === 'failed' ? 'failed' : undefined;
  // An operator that retries for ever is no nearer to success for it.
  if (tone === 'failed' || /\bretry/.test(wordsOf(reason))) return 'working';
  if (type === 'Reconciling' || type === 'Issuing') return 'reconciling';
  if (tone === 'good' || reason === 'NewReplicaSetAvailable') {
    return reason === 'ReplicaSetUpdated' ? 'working' : undefined;
  }
  return summary?.status === 'True' && predates(condition, summary) && tone !== 'working'
    ? undefined
    : 'working';
}

/** `Ready`, `Synced`, `DatabaseAvailable`: True is the good state. */
function senseOfGoal(condition: Condition, summary?: Condition): Sense | undefined {
  if (condition.status === 'True') return 'good';
  const [name, tone] = [wordsOf(condition.type), explanationOf(condition)];
  if (tone === 'resting') return 'good';
  const minor = summary?.status === 'True' && !VITAL.test(name);
  if (condition.status === 'Unknown') {
    if (minor || OPTIONAL.test(name)) return undefined;
    return toneOf(condition.reason) === 'failed' ? 'failed' : 'working';
  }
  // Knative's and Cluster API's conditions grade themselves.
  const severity = stringAt(condition.raw, 'severity');
  if (severity === 'Info') return minor ? undefined : 'working';
  if (tone === 'failed' || severity === 'Error') return 'failed';
  if (minor || (OPTIONAL.test(name) && summary)) return undefined;
  return tone === 'working' ? 'working' : 'unready';
}

/** `NotReady`, `Pending`: True says that something is lacking. */
function senseOfLack(condition: Condition, summary?: Condition): Sense | undefined {
  if (condition.status !== 'True' || summary?.status === 'True') return undefined;
  const tone = explanationOf(condition);
  return tone === 'failed' || tone === 'working' ? tone : 'unready';
}

/** A type of unknown polarity counts only for what its reason says. */
function senseOfOther(condition: Condition, summary?: Condition): Sense | undefined {
  if (condition.status !== 'False' || toneOf(condition.reason) !== 'failed') return undefined;
  return summary?.status === 'True' ? 'impaired' : 'failed';
}

function senseOf(condition: Condition, summary?: Condition): Sense | undefined {
  switch (toneOf(condition.type)) {
    case 'failed':
      return senseOfFault(condition);
    case 'working':
      // In `ScalingActive` or `ProvisioningSucceeded`, the last word is the point.
      return toneOf(wordsOf(condition.type).replace(/.* /, '')) === 'good'
        ? senseOfGoal(condition, summary)
        : senseOfActivity(condition, summary);
    case 'good':
      return senseOfGoal(condition, summary);
    case 'waiting':
      return /scheduled$/i.test(condition.type)
        ? senseOfGoal(condition, summary)
        : senseOfLack(condition, summary);
    case 'warning':
      return condition.status === 'True' ? 'impaired' : undefined;
    case 'resting':
      return undefined;
    case undefined:
      return senseOfOther(condition, summary);
  }
}

/** What the `conditions` of a status, or of one of its parts, say. */
export function conditionSignals(object: KubeObject, holder: unknown): Signal[] {
  const conditions = currentConditions(holder);
  const summary = summaryOf(conditions);
  const fresh = conditions.filter((condition) => !isStale(object, condition));
  const signals = fresh.flatMap((condition): Signal[] => {
    const sense = senseOf(condition, summary);
    if (!sense) return [];
    const superseded = sense === 'failed' && summary?.status === 'Unknown' && condition !== summary;
    return [{ sense: superseded ? 'working' : sense, message: describeCondition(condition) }];
  });

  // Operators leave a minor condition at the generation that last changed it.
  const upToDate = fresh.some(({ observedGeneration }) => observedGeneration);
  const stale = conditions.filter(
    (condition) =>
      isStale(object, condition) &&
      (condition === summary || VITAL.test(wordsOf(condition.type)) || !upToDate),
  );
  return [
    ...signals,
    ...stale.map(({ type, observedGeneration }): Signal => ({
      sense: 'stale',
      message: `${type} describes generation ${observedGeneration}, not ${object.metadata.generation}`,
    })),
  ];
}
