import { stringAt } from '../../api/json.js';
import type { KubeObject } from '../../api/object.js';
import { conditionIf } from '../conditions.js';
import { phaseOf } from '../fields.js';
import { PASS, type Context, type Result } from '../result.js';
import { lookupFailure, otherCause, resultOf } from './results.js';

const CHANGE_ERRORS = ['ControllerResizeError', 'NodeResizeError', 'ModifyVolumeError'];

/** Never `NotReady`: a claim that passed while it waited for a consumer has the same generation once it has one. */
function judgePending(claim: KubeObject, context: Context): Result {
  const pending = resultOf(claim, 'Working', 'phase is Pending');
  if (stringAt(claim.metadata, 'annotations', 'volume.kubernetes.io/selected-node')) {
    // The claim may have waited for months, and nothing on it says when its consumer came.
    return {
      outcome: 'Working',
      message: pending.message,
      causes: [otherCause('its volume is being provisioned')],
    };
  }
  const name = stringAt(claim.spec, 'storageClassName');
  if (!name || stringAt(claim.spec, 'volumeName')) return pending;

  const classes = context.find({ group: 'storage.k8s.io', version: 'v1', kind: 'StorageClass', name });
  if (!classes) return lookupFailure(`StorageClass ${name}`);
  if (stringAt(classes[0], 'volumeBindingMode') === 'WaitForFirstConsumer') return PASS;
  const missing = classes.length === 0 && context.complete;
  return missing
    ? { ...pending, causes: [{ reason: 'MissingDependency', object: { kind: 'StorageClass', name } }] }
    : pending;
}

/** A bound claim keeps serving through a resize, which may wait indefinitely for its pod to restart. */
export function volumeClaimRule(claim: KubeObject, context: Context): Result {
  const phase = phaseOf(claim);
  if (phase === 'Lost') return resultOf(claim, 'Failed', 'phase is Lost: its volume no longer exists');
  if (phase !== 'Bound') return judgePending(claim, context);
  const error = CHANGE_ERRORS.map((type) => conditionIf(claim.status, type, 'True')).find(Boolean);
  return error ? resultOf(claim, 'Impaired', error) : PASS;
}
