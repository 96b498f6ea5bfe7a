import { conditionIf } from '../conditions.js';
import { signalsFor, type Correction } from '../convention/signal.js';

/** A pool's other conditions, such as IPsAvailable, are counters that stay Unknown. */
export const addressPool: Correction = ({ status }) =>
  signalsFor('failed', conditionIf(status, 'cilium.io/PoolConflict', 'True'));
