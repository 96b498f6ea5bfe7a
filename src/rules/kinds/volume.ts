import { stringAt } from '../../api/json.js';
import type { KubeObject } from '../../api/object.js';
import { phaseOf } from '../fields.js';
import { PASS, type Result } from '../result.js';
import { otherCause, resultOf } from './results.js';

export function volumeRule(volume: KubeObject): Result {
  const phase = phaseOf(volume) ?? 'Pending';
  const message = `phase is ${phase}`;
  if (phase === 'Available' || phase === 'Bound') return PASS;
  if (phase === 'Failed') {
    const detail = stringAt(volume.status, 'message');
    return { ...resultOf(volume, 'Failed', message), causes: detail ? [otherCause(detail)] : undefined };
  }
  if (phase !== 'Released') return resultOf(volume, 'Working', message);
  // A retained volume cannot be claimed again until someone clears its `claimRef`.
  const retained = (stringAt(volume.spec, 'persistentVolumeReclaimPolicy') ?? 'Retain') === 'Retain';
  return retained ? resultOf(volume, 'Impaired', `${message}: its claim was deleted`) : PASS;
}
