import { stringAt } from '../../api/json.js';
import { findCondition } from '../conditions.js';
import type { Correction } from '../convention/signal.js';

/** Every object that Flux reconciles gets a Ready condition. An OCI HelmRepository is only configuration. */
export const flux: Correction = ({ kind, spec, status }, signals) => {
  if (findCondition(status, 'Ready') || (kind === 'HelmRepository' && stringAt(spec, 'type') === 'oci'))
    return signals;
  return [...signals, { sense: 'unready', message: 'no Ready condition yet' }];
};
