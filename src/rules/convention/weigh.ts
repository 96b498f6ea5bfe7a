import { isRecord, stringAt } from '../../api/json.js';
import type { KubeObject } from '../../api/object.js';
import { changedAtOf } from '../conditions.js';
import type { Replicas } from '../result.js';
import { classifyErrors } from './errors.js';
import { runsOnce } from './phrases.js';
import { hasSense, isVouchedFor, recast, type Signal } from './signal.js';

/** With fewer than half of its replicas, a database has no quorum. */
function hasEnough(replicas: Replicas | undefined): boolean {
  return replicas !== undefined && replicas.available > 0 && replicas.available * 2 >= replicas.desired;
}

function isShort(replicas: Replicas | undefined): boolean {
  return replicas !== undefined && replicas.available < replicas.desired;
}

/** An object that lacks a few replicas and nothing else still does its job, whatever it calls that state. */
function weighShortfall(signals: Signal[], replicas: Replicas | undefined): Signal[] {
  if (!replicas || !hasEnough(replicas) || !isShort(replicas)) return signals;
  const rolling = replicas.updated < replicas.desired;
  return rolling ? signals : recast(signals, ['working', 'unready'], 'incomplete');
}

function isRun({ kind, status }: KubeObject): boolean {
  return runsOnce(kind) || /^\d+(?:\.\d+)?%$/.test(stringAt(status, 'progress') ?? '');
}

/** Whether it works to a schedule: a run that has one, or anything else that has one and has run before. */
function repeats({ kind, spec, status }: KubeObject): boolean {
  if (
    !stringAt(spec, 'schedule') &&
    !stringAt(spec, 'trigger', 'schedule') &&
    !stringAt(spec, 'schedule', 'cron')
  )
    return false;
  return (
    runsOnce(kind) ||
    Object.keys(isRecord(status) ? status : {}).some((key) => /^last(?:Sync|Run|Schedule|Success)/.test(key))
  );
}

/** Nobody can say how long a run should take, or wait in a queue. One that repeats is as healthy running as idle. */
function weighRun(object: KubeObject, signals: Signal[]): Signal[] {
  if (repeats(object) && hasSense(signals, 'working', 'running'))
    return recast(signals, ['working', 'unready', 'running'], 'good');
  return isRun(object) ? recast(signals, ['working', 'unready'], 'running') : signals;
}

function weighErrors(object: KubeObject, signals: Signal[]): Signal[] {
  // A run that has failed is not tried again. An error with no date at all cannot be shown to be recent.
  if (runsOnce(object.kind) || changedAtOf(object) === undefined) return signals;
  const retried = signals.some(
    ({ condition }) => condition?.type === 'Reconciling' && condition.status === 'True',
  );
  return classifyErrors(signals, retried);
}

/** A fault is survived if a summary says so, or the replicas do. They cannot excuse a summary that they do not explain. */
function weighDegradation(signals: Signal[], replicas: Replicas | undefined): Signal[] {
  const vouched = isVouchedFor(signals);
  return signals.map((signal) => {
    if (signal.sense !== 'degraded') return signal;
    const serves = vouched || (hasEnough(replicas) && (!signal.summary || isShort(replicas)));
    return { ...signal, sense: serves ? 'impaired' : 'failed' };
  });
}

/** Settles the signals whose meaning depends on the others. */
export function weigh(object: KubeObject, signals: Signal[], replicas: Replicas | undefined): Signal[] {
  const settled = weighShortfall(weighDegradation(signals, replicas), replicas);
  return weighErrors(object, weighRun(object, settled));
}
