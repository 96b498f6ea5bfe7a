import { isRecord } from '../../api/json.js';
import type { KubeObject } from '../../api/object.js';
import { changedAtOf, describeLag, isStale } from '../conditions.js';
import { phaseOf } from '../fields.js';
import { operatorOf } from '../operators/index.js';
import { PASS, type Context, type Replicas, type Result } from '../result.js';
import { conditionSignals, hasPauseCondition } from './conditions.js';
import { fieldSignals, proseSignals } from './fields.js';
import { awaitFirstStatus, isBlank } from './first-status.js';
import { overdueSignals } from './overdue.js';
import { partSignals } from './parts.js';
import { loneCountSignals, replicaSignals, replicasOf } from './replicas.js';
import { decide, hasSense, isSilent, recast, withSense, type Sense, type Signal } from './signal.js';
import { asksForPause, asksForStop, isSuspended, timeLimitOf } from './spec.js';
import { weigh } from './weigh.js';

const FAILURES: Sense[] = ['terminal', 'failed', 'retrying', 'unresolved'];

function isPaused(object: KubeObject): boolean {
  return asksForPause(object) || hasPauseCondition(object.status) || phaseOf(object) === 'Paused';
}

/** The object as if it named no generation, so that all of its status counts as current. */
function withoutGeneration(object: KubeObject): KubeObject {
  return { ...object, metadata: { ...object.metadata, generation: undefined } };
}

/** Everything that a status says, piece by piece. */
function readStatus(object: KubeObject, context: Context, replicas?: Replicas): Signal[] {
  const status = isRecord(object.status) ? object.status : { status: object.status };
  const stated = [...conditionSignals(object, status), ...fieldSignals(object.kind, status)];
  const whole = [...stated, ...(replicas ? replicaSignals(replicas) : loneCountSignals(object, stated))];
  const prose = isSilent(whole) ? proseSignals(status) : [];
  const signals = [...whole, ...partSignals(object, status, whole), ...prose];
  if (!isPaused(object) && !hasSense(signals, 'stopped')) signals.push(...overdueSignals(object, context));
  return operatorOf(object)?.correct(object, signals, context) ?? signals;
}

/** A stale status neither passes nor fails, but the trouble that it last reported is the best lead to the cause. */
function withLastFailure(object: KubeObject, signals: Signal[], context: Context): Signal[] {
  const last = readStatus(withoutGeneration(object), context);
  if (asksForStop(object) && hasSense(last, 'stopped')) return withSense(last, 'stopped');
  const failure = decide(withSense(last, ...FAILURES, 'degraded', 'unready')).message;
  const [lag] = withSense(signals, 'stale');
  if (!lag || !failure) return signals;
  return [
    ...withSense(signals, ...FAILURES, 'held'),
    { ...lag, message: `${lag.message}; it last reported ${failure}` },
  ];
}

/** What the status says of the current generation. */
function currentSignals(object: KubeObject, context: Context, replicas?: Replicas): Signal[] {
  if (operatorOf(object)?.ignoreGeneration) return readStatus(withoutGeneration(object), context, replicas);
  const conditions = conditionSignals(object, object.status);
  if (isStale(object)) {
    const lag: Signal = { sense: 'stale', message: describeLag(object) };
    return withLastFailure(object, [lag, ...withSense(conditions, ...FAILURES, 'held')], context);
  }
  // The other fields name no generation, and were written with the conditions.
  const allStale = conditions.length > 0 && conditions.every(({ sense }) => sense === 'stale');
  return allStale ? withLastFailure(object, conditions, context) : readStatus(object, context, replicas);
}

/** Pausing excuses the rollout, not lost pods. An operator that was told to pause may never read the new spec. */
function despitePause(object: KubeObject, signals: Signal[], replicas?: Replicas): Signal[] {
  const stale = withSense(signals, 'stale');
  if (stale.length > 0) return asksForPause(object) ? [] : stale;
  return [
    ...withSense(signals, ...FAILURES, 'stopped', 'impaired'),
    ...withSense(replicaSignals(replicas), 'unready', 'incomplete'),
  ];
}

/** What its owner turned off is not expected to be ready or reachable. Only a failure to reconcile it still counts. */
function despiteStop(signals: Signal[]): Signal[] {
  if (!hasSense(signals, 'stopped')) return recast(signals, ['unresolved', 'unready', 'doubtful'], 'good');
  return signals.filter(
    ({ sense, condition }) => sense === 'stopped' || /Synced|Reconcil/.test(condition?.type ?? ''),
  );
}

function judge(object: KubeObject, context: Context, replicas?: Replicas): Result {
  if (isSuspended(object)) return PASS;
  if (isBlank(object.status)) return isPaused(object) ? PASS : awaitFirstStatus(object, context);
  const signals = weigh(object, currentSignals(object, context, replicas), replicas);
  if (isPaused(object)) return decide(despitePause(object, signals, replicas));
  return decide(asksForStop(object) ? despiteStop(signals) : signals);
}

/** Judges a kind that has no rule of its own by the conventions that operators share. */
export function conventionRule(object: KubeObject, context: Context): Result {
  const replicas = replicasOf(object.spec, object.status);
  return {
    changedAt: changedAtOf(object),
    timeLimit: timeLimitOf(object),
    ...judge(object, context, replicas),
    replicas,
  };
}
