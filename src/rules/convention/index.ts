import { isRecord } from '../../api/json.js';
import type { KubeObject } from '../../api/object.js';
import type { ProbeSpec } from '../../api/types.js';
import { compileProbe, type Probe } from '../../probes/compile.js';
import type { Context, Result } from '../result.js';
import { selects } from '../../probes/selector.js';
import { currentConditions } from './conditions.js';
import { isBlank } from './first-status.js';
import { generalRule } from './general.js';
import { OPERATOR_PROBES } from './operators.js';

/** Each on first use, so that a process which meets none of these kinds never loads CEL. */
const compiled = new Map<ProbeSpec, Probe>();

/** Spares each probe from coping with the order, the history and the sloppy types of conditions. */
function withTidyConditions(object: KubeObject): KubeObject {
  const conditions = currentConditions(object.status).map(({ type, status, reason, message }) => ({
    type,
    status,
    reason,
    message,
  }));
  if (!isRecord(object.status) || conditions.length === 0) return object;
  return { ...object, status: { ...object.status, conditions } };
}

/**
 * Judges a kind that has no rule of its own: by convention, corrected by its operator's probe if there is one.
 * A probe cannot say that work is under way, so one that merely does not pass leaves the convention's account.
 */
export function conventionRule(object: KubeObject, context: Context): Result {
  const general = generalRule(object, context);
  const spec = OPERATOR_PROBES.find(({ selector }) => selects(selector, object));
  if (!spec || general.outcome === 'Stale' || isBlank(object.status)) return general;
  const probe = compiled.get(spec) ?? compileProbe(spec);
  compiled.set(spec, probe);
  const { outcome, message } = probe.run(withTidyConditions(object), context);
  const corrects =
    outcome === 'Failed' ||
    (outcome === 'Pass' && spec.replaceBuiltin === true) ||
    (outcome === 'NotReady' && general.outcome === 'Pass');
  return corrects ? { ...general, outcome, message } : general;
}
