import { stringAt } from '../../api/json.js';
import type { Correction } from '../convention/signal.js';

/** A volume whose replicas have all failed is merely `detached`, like one that is not in use. */
export const longhornVolume: Correction = ({ status }, signals) =>
  stringAt(status, 'robustness') === 'faulted'
    ? [{ sense: 'failed', message: 'robustness=faulted' }]
    : signals;
