import { field, isRecord, stringAt } from '../../api/json.js';
import { awaitsPerson, namesChore, namesDegradation, runsOnce } from './phrases.js';
import { senseOfStop } from './polarity.js';
import type { Sense, Signal } from './signal.js';
import { reportsError, reportsWait, toneOf, wordsOf, type Tone } from './vocabulary.js';

const MAIN_PHASE = /^(?:(?:current|overall|printable|lifecycle) )?(?:phase|state|status|health)$/;
const PHASE = /\b(?:phase|stage|state|status|health|result|compliant)$/;
const FLAG = /^(?:is )?(?:ready|ready to use|applied|available|healthy|success|succeeded|pass|passed)$/;
const FAULT_FLAG = /^(?:is |has )?(?:failed|degraded|stalled|errors?)$|^no matching /;
const ERROR = /^(?!last ).*\b(?:err|errors?|failure|problems)(?: (?:message|msg|reason))?$/;

/** Flags that give a result, which is final once the phase is. */
const RESULT_FLAG = /^(?:success|succeeded|pass|passed)$/;
const FINISHED = /^(?:completed?|finished|done)$/i;

const SENSES: Record<Tone, Sense> = {
  failed: 'failed',
  working: 'working',
  waiting: 'unready',
  warning: 'impaired',
  resting: 'good',
  good: 'good',
};

/** Whether a field tells of the past or of a wish. */
export function isNotThePresent(key: string): boolean {
  return /\b(?:previous|prev|old|desired|target|requested|expected|history|retries|last (?:state|termination))\b/.test(
    wordsOf(key),
  );
}

/** A field's signal, with the explanation that stands beside it. */
function signalFor(sense: Sense, holder: unknown, key: string, value: string): Signal {
  const names = [`${key}Reason`, `${key}Message`, 'reason', 'message', 'description'];
  const explanation = [...new Set(names.map((name) => stringAt(holder, name)))].filter(Boolean).join(': ');
  return {
    sense,
    explanation,
    message: explanation ? `${key}=${value} (${explanation})` : `${key}=${value}`,
  };
}

function flagSignal(holder: unknown, key: string): Signal | undefined {
  const value = field(holder, key);
  const text = typeof value === 'boolean' ? String(value) : stringAt(holder, key)?.toLowerCase();
  if (text !== 'true' && text !== 'false') return undefined;
  const finished = ['phase', 'state', 'status'].some((name) => FINISHED.test(stringAt(holder, name) ?? ''));
  const lack = finished && RESULT_FLAG.test(key) ? 'failed' : 'unready';
  return { ...signalFor(text === 'true' ? 'good' : lack, holder, key, text), flag: true, summary: true };
}

function errorSignal(holder: unknown, key: string): Signal | undefined {
  const value = field(holder, key);
  const first: unknown = Array.isArray(value) ? value[0] : value;
  const text = typeof first === 'string' ? first : stringAt(first, 'message');
  if (!text || /^(?:0|false|none|null|<nil>)$/i.test(text)) return undefined;
  // Operators often forget to clear an error field, so it breaks only an object that shows no sign of working.
  return { sense: 'degraded', message: `${key}: ${text}`, explanation: text };
}

/** A field that reports on one side of the object, such as `backupStatus`. */
function senseOfSide(kind: string, key: string, value: string): Sense | undefined {
  // A component is also missing while the whole is suspended or being replaced.
  if (wordsOf(value) === 'missing') return 'unready';
  const [tone, chore] = [toneOf(value), namesChore(kind, key)];
  if (tone === 'failed' && (chore || key.startsWith('last') || namesDegradation(value))) return 'degraded';
  // A backup may be `Pending` for as long as nobody asks for one, and holds nothing up while it runs.
  return tone === 'waiting' || (tone === 'working' && chore) ? 'doubtful' : tone && SENSES[tone];
}

function senseOfPhase(kind: string, holder: unknown, value: string): Sense {
  const tone = toneOf(value);
  if (tone === 'failed') return namesDegradation(value) ? 'degraded' : 'failed';
  if (tone === 'resting' && !/paused/i.test(value)) return senseOfStop(kind, value);
  if (runsOnce(kind) && wordsOf(value) === 'running') return 'running';
  // `RunningTests` names a step, where `Running` names the goal.
  if (
    tone === 'good' &&
    /^running (?:workflow|tests?|hooks?|checks?|jobs?|migrations?)$/.test(wordsOf(value))
  )
    return 'working';
  const why = ['reason', 'message'].map((key) => stringAt(holder, key) ?? '').join(' ');
  if (awaitsPerson(tone === 'good' ? value : `${value} ${why}`)) return 'held';
  if (tone === 'waiting' && reportsError(why) && !reportsWait('', why)) return 'failed';
  return tone ? SENSES[tone] : 'doubtful';
}

function signalOf(kind: string, holder: unknown, key: string): Signal | undefined {
  const name = wordsOf(key);
  if (FLAG.test(name)) return flagSignal(holder, key);
  if (FAULT_FLAG.test(name) && field(holder, key) === true)
    return signalFor(namesDegradation(name) ? 'degraded' : 'failed', holder, key, 'true');
  if (ERROR.test(name)) return errorSignal(holder, key);
  const value = stringAt(holder, key);
  if (!value || !PHASE.test(name)) return undefined;
  const summary = MAIN_PHASE.test(name);
  const sense = summary ? senseOfPhase(kind, holder, value) : senseOfSide(kind, key, value);
  return sense && { ...signalFor(sense, holder, key, value), summary };
}

/** What the phases, ready flags and error fields of a status, or of one of its parts, say. */
export function fieldSignals(kind: string, holder: unknown): Signal[] {
  const keys = isRecord(holder) ? Object.keys(holder) : [];
  return keys.filter((key) => !isNotThePresent(key)).flatMap((key) => signalOf(kind, holder, key) ?? []);
}

/** A bare `reason` or `message` that reports an error. Beside anything firmer, it may be a leftover. */
export function proseSignals(holder: unknown): Signal[] {
  return ['reason', 'message'].flatMap((key): Signal[] => {
    const text = stringAt(holder, key) ?? '';
    return reportsError(text) ? [{ sense: 'failed', message: `${key}: ${text}`, explanation: text }] : [];
  });
}
