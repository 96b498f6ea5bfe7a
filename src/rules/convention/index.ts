import { field, isRecord } from '../../api/json.js';
import type { KubeObject } from '../../api/object.js';
import { changedAtOf, describeLag, isStale } from '../conditions.js';
import { phaseOf } from '../fields.js';
import { correctionFor } from '../operators/index.js';
import { PASS, type Context, type Replicas, type Result } from '../result.js';
import { conditionSignals, hasPauseCondition } from './conditions.js';
import { fieldSignals, proseSignals } from './fields.js';
import { awaitFirstStatus, isBlank } from './first-status.js';
import { partSignals } from './parts.js';
import { replicaSignals, replicasOf } from './replicas.js';
import { decide, isSilent, withSense, type Signal } from './signal.js';

function isSet(object: KubeObject, ...flags: string[]): boolean {
  return flags.some((flag) => field(object, 'spec', flag) === true);
}

function isPaused(object: KubeObject): boolean {
  return isSet(object, 'paused', 'pause') || hasPauseCondition(object.status) || phaseOf(object) === 'Paused';
}

function signalsOf(object: KubeObject, status: Record<string, unknown>, replicas?: Replicas): Signal[] {
  if (isStale(object)) return [{ sense: 'stale', message: describeLag(object) }];
  const conditions = conditionSignals(object, status);
  // The other fields name no generation, and were written with the conditions.
  if (conditions.length > 0 && conditions.every(({ sense }) => sense === 'stale')) return conditions;

  const whole = [...conditions, ...fieldSignals(object.kind, status), ...replicaSignals(replicas)];
  const signals = [
    ...whole,
    ...partSignals(object, status, whole),
    ...(isSilent(whole) ? proseSignals(status) : []),
  ];
  return correctionFor(object)?.(object, signals) ?? signals;
}

/** Pausing excuses the rollout, not lost pods. Under `spec.paused`, an operator may never read the new spec. */
function despitePause(object: KubeObject, signals: Signal[], replicas?: Replicas): Signal[] {
  const stale = withSense(signals, 'stale');
  if (stale.length > 0) return isSet(object, 'paused', 'pause') ? [] : stale;
  return [
    ...withSense(signals, 'halted', 'failed', 'resting', 'impaired'),
    ...withSense(replicaSignals(replicas), 'unready', 'incomplete'),
  ];
}

function judge(object: KubeObject, context: Context, replicas?: Replicas): Result {
  // What is suspended is not reconciled, so its status may stay stale or absent for good.
  if (isSet(object, 'suspend', 'suspended')) return PASS;
  const { status } = object;
  if (isBlank(status)) return isPaused(object) ? PASS : awaitFirstStatus(object, context);
  const signals = signalsOf(object, isRecord(status) ? status : { status }, replicas);
  return decide(isPaused(object) ? despitePause(object, signals, replicas) : signals);
}

/** Judges a kind that has no rule of its own by the conventions that operators share. */
export function conventionRule(object: KubeObject, context: Context): Result {
  const replicas = replicasOf(object.spec, object.status);
  return { ...judge(object, context, replicas), changedAt: changedAtOf(object), replicas };
}
