import type { V1PersistentVolume } from '@kubernetes/client-node';
import { PASS, type Result } from '../result.js';
import { otherCause, resultOf } from './results.js';
import type { Typed } from '../typed.js';

export function volumeRule(volume: Typed<V1PersistentVolume>): Result {
  const phase = volume.status?.phase ?? 'Pending';
  const message = `phase is ${phase}`;
  if (phase === 'Available' || phase === 'Bound') return PASS;
  if (phase === 'Failed') {
    const detail = volume.status?.message;
    return { ...resultOf(volume, 'Failed', message), causes: detail ? [otherCause(detail)] : undefined };
  }
  if (phase !== 'Released') return resultOf(volume, 'Working', message);
  // A retained volume cannot be claimed again until someone clears its `claimRef`.
  const retained = (volume.spec?.persistentVolumeReclaimPolicy ?? 'Retain') === 'Retain';
  return retained ? resultOf(volume, 'Impaired', `${message}: its claim was deleted`) : PASS;
}
