import { conditionIf, conditionsOf } from '../conditions.js';
import { signalsFor, type Correction } from '../convention/signal.js';

/** In Knative's convention, which Karpenter shares, Ready is Unknown while there is hope and False only on failure. */
export const knative: Correction = ({ status }, signals) => {
  if (conditionsOf(status).length === 0 || conditionIf(status, 'Ready', 'True')) return signals;
  const failure = signalsFor('terminal', conditionIf(status, 'Ready', 'False'));
  return [...signals, ...failure, { sense: 'unready', message: 'no Ready condition is True' }];
};
