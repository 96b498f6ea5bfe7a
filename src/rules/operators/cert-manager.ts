import { conditionIf } from '../conditions.js';
import { recast, signalsFor, withSense, type Correction } from '../convention/signal.js';

/** An ACME order that validates by DNS takes minutes. One that takes longer than this needs a look. */
const RENEWAL_MS = 5 * 60_000;

/** While a certificate is being issued, `Ready=False` only says why. While the old one is valid, nothing is lost. */
export const certificate: Correction = ({ status }, signals, context) => {
  const issuing = conditionIf(status, 'Issuing', 'True');
  if (!issuing) return signals;
  if (!conditionIf(status, 'Ready', 'True')) return recast(signals, ['failed'], 'working');
  const slow = issuing.changedAt !== undefined && context.hasPassed(issuing.changedAt + RENEWAL_MS);
  return [...withSense(signals, 'terminal', 'stale'), ...signalsFor(slow ? 'impaired' : 'working', issuing)];
};
