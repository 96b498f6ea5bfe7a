import { field, isRecord, stringAt } from '../../api/json.js';
import type { Sense, Signal } from './signal.js';
import { reportsError, reportsWait, runsOnce, toneOf, wordsOf, type Tone } from './vocabulary.js';

const MAIN_PHASE = /^(?:(?:current|overall|printable|lifecycle) )?(?:phase|state|status|health)$/;
const PHASE = /\b(?:phase|state|status|health|result|compliant)$/;
const FLAG = /^(?:is )?(?:ready|ready to use|available|healthy|success|succeeded|pass|passed)$/;
const FAULT_FLAG = /^(?:is |has )?(?:failed|degraded|stalled|errors?)$/;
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
  return /\b(?:previous|prev|old|desired|target|requested|expected|history)\b/.test(wordsOf(key));
}

function describe(holder: unknown, key: string, value: string): string {
  const names = [`${key}Reason`, 'reason', 'message', 'description'];
  const detail = [...new Set(names.map((name) => stringAt(holder, name)))].filter(Boolean).join(': ');
  return detail ? `${key}=${value} (${detail})` : `${key}=${value}`;
}

function flagSignal(holder: unknown, key: string): Signal | undefined {
  const value = field(holder, key);
  const text = typeof value === 'boolean' ? String(value) : stringAt(holder, key)?.toLowerCase();
  if (text !== 'true' && text !== 'false') return undefined;
  const finished = ['phase', 'state', 'status'].some((name) => FINISHED.test(stringAt(holder, name) ?? ''));
  const lack = finished && RESULT_FLAG.test(key) ? 'failed' : 'unready';
  return { sense: text === 'true' ? 'good' : lack, message: describe(holder, key, text) };
}

function errorSignal(holder: unknown, key: string): Signal | undefined {
  const value = field(holder, key);
  const first: unknown = Array.isArray(value) ? value[0] : value;
  const text = typeof first === 'string' ? first : stringAt(first, 'message');
  if (!text || /^(?:0|false|none|null|<nil>)$/i.test(text)) return undefined;
  return { sense: 'failed', message: `${key}: ${text}` };
}

/** A field that reports on one side of the object, such as `backupStatus`. */
function senseOfSide(value: string): Sense | undefined {
  // A component is also missing while the whole is suspended or being replaced.
  if (wordsOf(value) === 'missing') return 'unready';
  const tone = toneOf(value);
  // A backup may be `Pending` for as long as nobody asks for one.
  return tone === 'waiting' ? 'doubtful' : tone && SENSES[tone];
}

function senseOfPhase(holder: unknown, value: string): Sense {
  const tone = toneOf(value);
  if (tone === 'resting' && !/paused/i.test(value)) return 'resting';
  const why = ['reason', 'message'].map((key) => stringAt(holder, key) ?? '').join(' ');
  if (tone === 'waiting' && reportsError(why) && !reportsWait('', why)) return 'failed';
  return tone ? SENSES[tone] : 'doubtful';
}

function signalOf(kind: string, holder: unknown, key: string): Signal | undefined {
  const name = wordsOf(key);
  if (FLAG.test(name)) return flagSignal(holder, key);
  if (FAULT_FLAG.test(name) && field(holder, key) === true) {
    return { sense: 'failed', message: describe(holder, key, 'true') };
  }
  if (ERROR.test(name)) return errorSignal(holder, key);
  const value = stringAt(holder, key);
  if (!value || !PHASE.test(name)) return undefined;
  const message = describe(holder, key, value);
  const main = MAIN_PHASE.test(name);
  if (main && runsOnce(kind) && wordsOf(value) === 'running') return { sense: 'incomplete', message };
  const sense = main ? senseOfPhase(holder, value) : senseOfSide(value);
  return sense && { sense, message };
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
    return reportsError(text) ? [{ sense: 'failed', message: `${key}: ${text}` }] : [];
  });
}
