import { isRecord, stringAt } from '../../api/json.js';
import type { Sense, Signal } from './signal.js';
import { toneOf, wordsOf, type Tone } from './vocabulary.js';

const PHASE = /^(?:(?:current|overall|printable) )?(?:phase|state|status|health)$/;
const PART_PHASE = /\b(?:phase|state|status|health|result|compliant)$/;
const FLAG = /^(?:is )?(?:ready|ready to use|available|healthy)$/;
const ERROR = /\b(?:err|errors?|failure)(?: (?:message|msg|reason))?$/;

/** Fields that tell of the past or of a wish. */
export const NOT_THE_PRESENT = /\b(?:previous|prev|old|desired|target|requested|expected|history)\b/;

const SENSES: Record<Tone, Sense> = {
  failed: 'failed',
  working: 'working',
  waiting: 'unready',
  warning: 'impaired',
  resting: 'good',
  good: 'good',
};

function detailOf(holder: unknown, key: string): string {
  const detail = [`${key}Reason`, 'reason', 'message', 'errorMessage'].map((name) => stringAt(holder, name));
  const text = [...new Set(detail)].filter(Boolean).join(': ');
  return text ? ` (${text})` : '';
}

function errorText(value: unknown): string | undefined {
  const first: unknown = Array.isArray(value) ? value[0] : value;
  return typeof first === 'string' ? first : stringAt(first, 'message');
}

function signalOf(holder: unknown, key: string, value: unknown): Signal | undefined {
  const name = wordsOf(key);
  if (NOT_THE_PRESENT.test(name)) return undefined;
  if (FLAG.test(name) && /^(?:true|false)$/i.test(typeof value === 'boolean' ? `${value}` : textOf(value))) {
    const ready = value === true || textOf(value).toLowerCase() === 'true';
    return { sense: ready ? 'good' : 'unready', message: `${key}=${ready}${detailOf(holder, key)}` };
  }
  if (ERROR.test(name)) {
    const text = errorText(value);
    return text && !name.startsWith('last ') ? { sense: 'failed', message: `${key}: ${text}` } : undefined;
  }
  if (!PART_PHASE.test(name) || !textOf(value)) return undefined;
  const tone = toneOf(textOf(value));
  const message = `${key}=${textOf(value)}${detailOf(holder, key)}`;
  if (tone) return { sense: SENSES[tone], message };
  return PHASE.test(name) ? { sense: 'unrecognised', message } : undefined;
}

function textOf(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

/** What the phases, ready flags and error fields of a status, or of one of its parts, say. */
export function fieldSignals(holder: unknown, only: RegExp = /(?:)/): Signal[] {
  if (!isRecord(holder)) return [];
  const entries = Object.entries(holder).filter(([key]) => only.test(key));
  const signalsOf = (some: typeof entries): Signal[] =>
    some.flatMap(([key, value]) => signalOf(holder, key, value) ?? []);
  return signalsOf(entries);
}
