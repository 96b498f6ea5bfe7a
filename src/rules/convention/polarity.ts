import { stringAt } from '../../api/json.js';
import type { Condition } from '../conditions.js';
import { awaitsPerson, isAboutItself, namesChore, namesDegradation, toneOfPhrase } from './phrases.js';
import type { Sense } from './signal.js';
import { reportsError, reportsWait, toneOf, toneOfExplanation, wordsOf } from './vocabulary.js';

/** What a condition is read against: the object's kind, its other conditions, and the one that sums it up. */
export interface Setting {
  kind: string;
  summary?: Condition;
  conditions: readonly Condition[];
}

/** Types that matter even beside a summary that is True. */
export const VITAL =
  /^(?:ready|available|healthy|installed|last async operation)$|\b(?:synced|reconciled)$|^reconcile success/;

/** Types that record a decision, so that False is a refusal and not a wait. */
const DECISION = /^(?:admitted|resolved refs|succeeded)$|\b(?:accepted|valid)$/;

/** Types for which False is as normal as True: an idle scaler, a finished run. */
const OPTIONAL = /^(?:active|running)$/;

/** Types that offer something, so that neither value is a fault. */
const OFFER = /\b(?:updates?|upgrades?|version) available$|\benabled$/;

/** Types that say that the whole object was stopped on purpose. */
const STOP = /^(?:stopped|halted|hibernated|hibernating|hibernation)$|\bio hibernation$/;

/** A Deployment's reasons for `Progressing=True`, which operators borrow for whatever they roll out. */
const ROLLING = /(?:Set|Controller)(?:Created|Updated)$/;
const ROLLED_OUT = /^New\w+Available$/;

function isGreen({ summary }: Setting): boolean {
  return summary?.status === 'True';
}

/** Whether the summary turned True after this condition last changed. */
function isOvertaken({ changedAt = Infinity }: Condition, setting: Setting): boolean {
  return isGreen(setting) && changedAt < (setting.summary?.changedAt ?? -Infinity);
}

/** `Degraded`, `ReconcileFailed`, `Stalled`: True is the bad state. */
function senseOfFault(condition: Condition, setting: Setting): Sense | undefined {
  const { type, status, raw } = condition;
  // Some operators list a fault, with no status, for as long as it lasts.
  if (status !== 'True' && raw.status !== undefined) return status === 'False' ? 'good' : undefined;
  if (/\b(?:stalled|terminal)\b/.test(wordsOf(type))) return 'terminal';
  const survivable =
    namesDegradation(type) || namesChore(setting.kind, type) || isOvertaken(condition, setting);
  return survivable ? 'degraded' : 'failed';
}

/** `ProvisioningStarted` stays True for good, and `NodesProgressing` is over once `NodesReady` is True. */
function isOver(activity: string, { conditions }: Setting): boolean {
  const goal = activity.replace(/(?<=.)Progressing$/, 'Ready');
  const reached =
    goal !== activity && conditions.some(({ type, status }) => type === goal && status === 'True');
  return reached || /(?:Provisioning|Installation|Initialization)Started$/.test(activity);
}

/** `Reconciling`, `Progressing`, `Upgrading`: True while the work lasts, and for some operators ever after. */
function senseOfActivity(condition: Condition, setting: Setting): Sense | undefined {
  const { type, status, reason } = condition;
  const tone = toneOf(reason);
  const ofTheWhole = type === 'Progressing' || type === 'Reconciling';
  if (status !== 'True') {
    if (status !== 'False' || tone !== 'failed') return undefined;
    return ofTheWhole ? 'failed' : 'degraded';
  }
  if (isGreen(setting) && (namesChore(setting.kind, type) || isOver(type, setting))) return undefined;
  if (type === 'Reconciling' || tone === 'working' || ROLLING.test(reason) || /\bretry/.test(wordsOf(reason)))
    return 'working';
  const ended = ROLLED_OUT.test(reason) || (tone === 'good' && !reason.endsWith('Started'));
  return ended || isOvertaken(condition, setting) ? undefined : 'working';
}

/** A goal that is reached, unless its reason takes that back. */
function senseOfReachedGoal({ type, reason, message }: Condition): Sense {
  const [name, tone] = [wordsOf(type), toneOfPhrase(reason)];
  // `NoChangesFound` is why there was nothing to do.
  if (tone === 'failed' && !/^No[A-Z]\w*Found$/.test(reason))
    return /^(?:completed?|finished|done)$/.test(name) ? 'failed' : 'impaired';
  return name === 'running' && toneOfExplanation(reason, message) === 'working' ? 'working' : 'good';
}

/** `Ready=False` for `Hibernated` is what the owner wants. For `HeartbeatStopped` it is not. */
export function senseOfStop(kind: string, reason: string): Sense {
  if (isAboutItself(kind, reason)) return 'stopped';
  return /\b(?:stopped|halted|inactive)\b/.test(wordsOf(reason)) ? 'failed' : 'unready';
}

/** A goal that is not reached, and that the object needs. */
function senseOfMissedGoal({ type, status, reason, message, raw }: Condition): Sense {
  // Knative's and Cluster API's conditions grade themselves.
  const severity = stringAt(raw, 'severity');
  if (status === 'Unknown') return reportsError(reason) ? 'retrying' : 'working';
  if (severity === 'Info') return 'working';
  const tone = toneOfExplanation(reason, message);
  if (severity === 'Error' || tone === 'failed') return namesDegradation(reason) ? 'degraded' : 'failed';
  if (tone === 'working') return 'working';
  return DECISION.test(wordsOf(type)) && !reportsWait(reason, message) ? 'failed' : 'unready';
}

/** `Ready`, `Synced`, `DatabaseAvailable`: True is the good state. */
function senseOfGoal(condition: Condition, setting: Setting): Sense | undefined {
  const { type, status, reason, message } = condition;
  const [name, { kind, summary }] = [wordsOf(type), setting];
  if (OFFER.test(name)) return undefined;
  if (status === 'True') return senseOfReachedGoal(condition);
  if (toneOf(reason) === 'resting' && (isAboutItself(kind, reason) || !reportsError(message)))
    return condition === summary ? senseOfStop(kind, reason) : undefined;
  const sense = senseOfMissedGoal(condition);
  if (condition === summary || VITAL.test(name)) return sense;
  if (namesChore(kind, type)) return sense === 'failed' ? 'degraded' : 'doubtful';
  if (!isGreen(setting) && !(summary && OPTIONAL.test(name))) return sense;
  // `Valid=False` or a failed part is worth a look, but the summary has the last word on whether it works.
  return sense === 'failed' || sense === 'degraded' ? 'degraded' : undefined;
}

/** `NotReady`, `Pending`: True says that something is lacking. */
function senseOfLack({ status, reason, message }: Condition, setting: Setting): Sense | undefined {
  if (status !== 'True' || isGreen(setting)) return undefined;
  const tone = toneOfExplanation(reason, message);
  return tone === 'failed' || tone === 'working' ? tone : 'unready';
}

/** A type of unknown polarity counts for what its reason says. More often than not, False is the bad state. */
function senseOfOther({ type, status, reason, message }: Condition, setting: Setting): Sense | undefined {
  if (status === 'Unknown') return 'doubtful';
  const tone = reason === '' && reportsError(message) ? 'failed' : toneOf(reason);
  const fails = tone === 'failed' && (status === 'False' || reportsError(`${reason} ${message}`));
  if (fails && VITAL.test(wordsOf(type))) return 'failed';
  if (fails) return isGreen(setting) || namesChore(setting.kind, type) ? 'degraded' : 'failed';
  return status === 'False' && tone !== 'good' && tone !== 'resting' ? 'doubtful' : undefined;
}

/** `Warning`, `PartiallyReady`: no worse than a warning, unless it reports an error and nothing vouches for the whole. */
function senseOfWarning({ status, message }: Condition, { summary }: Setting): Sense | undefined {
  if (status !== 'True') return undefined;
  return !summary && reportsError(message) ? 'failed' : 'impaired';
}

function senseByType(condition: Condition, setting: Setting): Sense | undefined {
  const name = wordsOf(condition.type);
  // `Scheduled` is a wait when it is a phase, and a goal when it is a type.
  switch (name.endsWith('scheduled') || name.endsWith('scaling active') ? 'good' : toneOfPhrase(name)) {
    case 'failed':
      return senseOfFault(condition, setting);
    case 'working':
      return senseOfActivity(condition, setting);
    case 'good':
      return senseOfGoal(condition, setting);
    case 'waiting':
      return senseOfLack(condition, setting);
    case 'warning':
      return senseOfWarning(condition, setting);
    case 'resting':
      return condition.status === 'True' && STOP.test(name) ? 'stopped' : undefined;
    case undefined:
      return senseOfOther(condition, setting);
  }
}

/** A few operators write a word in place of True or False, such as `Available=Degraded`. */
function senseOfStatusWord({ status, raw }: Condition): Sense | undefined {
  const word = status === 'Unknown' ? (stringAt(raw, 'status') ?? '') : '';
  const tone = toneOf(word);
  if (tone === 'warning' || namesDegradation(word)) return 'impaired';
  return tone === 'failed' || tone === 'good' || tone === 'working' ? tone : undefined;
}

/** What one condition says of its object, if anything. Its type tells whether True or False is the good state. */
export function senseOf(condition: Condition, setting: Setting): Sense | undefined {
  const sense = senseOfStatusWord(condition) ?? senseByType(condition, setting);
  const { type, status, reason, message } = condition;
  const waits = sense === 'working' || sense === 'unready' || sense === 'doubtful';
  const held = waits && awaitsPerson(`${status === 'True' ? type : ''} ${reason} ${message}`);
  return held ? 'held' : sense;
}
