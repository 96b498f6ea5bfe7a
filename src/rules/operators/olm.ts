import { stringAt } from '../../api/json.js';
import { hasSense, recast, type Correction } from '../convention/signal.js';

/** The installed version keeps running while its upgrade waits for approval, or while a catalog is down. */
export const subscription: Correction = ({ status }, signals) => {
  if (!stringAt(status, 'installedCSV')) return signals;
  const served = recast(signals, ['failed'], 'impaired');
  return hasSense(served, 'held') ? recast(served, ['held', 'unready', 'working'], 'good') : served;
};
