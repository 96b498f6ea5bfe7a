import { conditionIf } from '../conditions.js';
import { signalsFor, type Correction } from '../convention/signal.js';

/** While a certificate is being issued, a failure beside it belongs to an earlier attempt. */
export const certificate: Correction = ({ status }, signals) => [
  ...signals,
  ...signalsFor('reconciling', conditionIf(status, 'Issuing', 'True')),
];
