import { DURATION_PATTERN, parseDuration } from '../../api/duration.js';
import { field, isRecord, numberAt, stringAt } from '../../api/json.js';
import type { KubeObject } from '../../api/object.js';
import { wordsOf } from './vocabulary.js';

function isSet(holder: unknown, ...flags: string[]): boolean {
  return flags.some((flag) => field(holder, flag) === true);
}

/** What is suspended is not reconciled, so its status may stay stale or absent for good. */
export function isSuspended({ spec }: KubeObject): boolean {
  return isSet(spec, 'suspend', 'suspended') || isSet(field(spec, 'runPolicy'), 'suspend');
}

function hasAnnotation({ metadata }: KubeObject, name: RegExp): boolean {
  const annotations = isRecord(metadata.annotations) ? metadata.annotations : {};
  return Object.entries(annotations).some(
    ([key, value]) => name.test(key) && !/^(?:false|off)$/i.test(value),
  );
}

/** Whether the owner told the operator to leave the object as it is. */
export function asksForPause(object: KubeObject): boolean {
  return isSet(object.spec, 'paused', 'pause') || hasAnnotation(object, /\/(?:paused?|pause-reconcil\w+)$/);
}

const WISHES = ['state', 'desiredState', 'powerState', 'runStrategy'];

/** Whether the owner turned the object off. */
export function asksForStop(object: KubeObject): boolean {
  const { spec } = object;
  return (
    isSet(spec, 'stop', 'stopped', 'halted', 'shutdown', 'hibernate', 'hibernated') ||
    isSet(field(spec, 'hibernation'), 'enabled') ||
    field(spec, 'running') === false ||
    numberAt(spec, 'replicas') === 0 ||
    WISHES.some((name) =>
      /^(?:stopped|halted|hibernat\w+|(?:powered)?off)$/i.test(stringAt(spec, name) ?? ''),
    ) ||
    hasAnnotation(object, /[/-](?:stop|stopped|hibernation)$/)
  );
}

/** A Go duration, or a number of seconds, in milliseconds. */
export function durationOf(value: unknown): number | undefined {
  if (typeof value === 'number') return value * 1000;
  return typeof value === 'string' && DURATION_PATTERN.test(value) ? parseDuration(value) : undefined;
}

const LIMIT =
  /^(?:(?:active|progress) deadline|(?:(?:install|upgrade|startup|build|run|job|ready|wait|provision\w*) )?timeout)(?: seconds)?$/;

/** Sections whose `timeout` bounds the operator's work. Elsewhere it is usually a setting for requests. */
const WORK_SECTIONS = ['install', 'upgrade', 'runPolicy', 'strategy', 'rollout', 'job'];

function limitsIn(holder: unknown): unknown[] {
  const entries = Object.entries(isRecord(holder) ? holder : {});
  // A bare number under `timeout` could be in any unit.
  return entries.flatMap(([key, value]) =>
    LIMIT.test(wordsOf(key)) && (typeof value === 'string' || key.endsWith('Seconds')) ? [value] : [],
  );
}

/** The longest time that the spec allows for the object's work, in milliseconds. */
export function timeLimitOf({ spec }: KubeObject): number | undefined {
  const limits = [spec, ...WORK_SECTIONS.map((name) => field(spec, name))].flatMap(limitsIn);
  const durations = [...limits, field(spec, 'timeouts', 'pipeline')].flatMap(
    (each) => durationOf(each) ?? [],
  );
  return durations.length > 0 ? Math.max(...durations) : undefined;
}
