import { stringAt } from '../../api/json.js';
import type { Correction, Sense } from '../convention/signal.js';

const ROBUSTNESS = new Map<unknown, Sense>([
  ['faulted', 'failed'],
  ['degraded', 'impaired'],
]);

/** A volume whose replicas have all failed is merely `detached`, like one that is not in use. */
export const longhornVolume: Correction = ({ status }, signals) => {
  const robustness = stringAt(status, 'robustness');
  const sense = ROBUSTNESS.get(robustness);
  return sense ? [{ sense, message: `robustness=${robustness}` }] : signals;
};
