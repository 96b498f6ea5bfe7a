import { findCondition } from '../conditions.js';
import { signalsFor, type Correction } from '../convention/signal.js';

/** The hub sets Unknown, not False, when a cluster's agent stops renewing its lease. */
export const managedCluster: Correction = ({ status }, signals) => {
  const available = findCondition(status, 'ManagedClusterConditionAvailable');
  if (available?.reason === 'ManagedClusterLeaseUpdateStopped') return signalsFor('failed', available);
  return available ? signals : [...signals, { sense: 'unready', message: 'the hub has not seen it yet' }];
};
