import { stringAt } from '../../api/json.js';
import type { Correction } from '../convention/signal.js';

/** A machine that was stopped on purpose has Ready=False, because its instance "does not exist". */
export const virtualMachine: Correction = ({ status }, signals) => {
  if (['Stopped', 'Paused'].includes(stringAt(status, 'printableStatus') ?? '')) return [];
  return signals.length > 0 ? signals : [{ sense: 'unready', message: 'neither ready nor stopped' }];
};
