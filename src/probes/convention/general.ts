import { field, isRecord, numberAt } from '../../api/json.js';
import type { KubeObject } from '../../api/object.js';
import { changedAtOf, isStale } from '../conditions.js';
import { PASS, type Context, type Replicas, type Result } from '../result.js';
import { conditionSignals, isVouchedFor } from './conditions.js';
import { fieldSignals } from './fields.js';
import { awaitFirstStatus } from './first-status.js';
import { partsOf } from './parts.js';
import { replicaSignals, replicasOf } from './replicas.js';
import { decide, says, type Signal } from './signal.js';

function isSet(object: KubeObject, ...flags: string[]): boolean {
  return flags.some((flag) => field(object, 'spec', flag) === true);
}

function isBlank(value: unknown): boolean {
  if (typeof value === 'object' && value !== null) return Object.keys(value).length === 0;
  return value === null || value === undefined || value === '';
}

/** Parts are heard less the more the status says of the whole. */
function partSignals(object: KubeObject, status: Record<string, unknown>, whole: Signal[]): Signal[] {
  if (isVouchedFor(status)) return [];
  const only = whole.length > 0 ? /^health$/ : undefined;
  return partsOf(status).flatMap(({ path, value }) =>
    [...conditionSignals(object, value), ...fieldSignals(value, only)].map(({ sense, message }) => ({
      sense: sense === 'reconciling' ? 'working' : sense,
      message: `${path}: ${message}`,
    })),
  );
}

function judge(object: KubeObject, context: Context, replicas?: Replicas): Result {
  // A suspended object is not reconciled, so its status may stay stale or absent for good.
  if (isSet(object, 'suspend', 'suspended')) return PASS;
  const paused = isSet(object, 'paused', 'pause');
  const { status } = object;
  if (isBlank(status) || (isRecord(status) && Object.values(status).every(isBlank))) {
    return paused ? PASS : awaitFirstStatus(object, context);
  }
  if (!isRecord(status)) return decide(fieldSignals({ status }));
  if (isStale(object) && !paused) {
    const observed = numberAt(status, 'observedGeneration');
    return {
      outcome: 'Stale',
      message: `status describes generation ${observed}, not ${object.metadata.generation}`,
    };
  }

  const conditions = conditionSignals(object, status);
  if (conditions.length > 0 && conditions.every(({ sense }) => sense === 'stale')) {
    return paused ? PASS : decide(conditions);
  }
  const whole = [...conditions, ...fieldSignals(status)];
  const signals = [...whole, ...partSignals(object, status, whole), ...replicaSignals(replicas, paused)];
  return decide(
    paused ? signals.filter((signal) => !says([signal], 'working', 'reconciling', 'stale')) : signals,
  );
}

/** Judges any kind by the conventions that operators share. It knows no operator by name. */
export function generalRule(object: KubeObject, context: Context): Result {
  const replicas = replicasOf(object);
  return { ...judge(object, context, replicas), changedAt: changedAtOf(object), replicas };
}
