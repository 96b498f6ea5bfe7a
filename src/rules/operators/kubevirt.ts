import { field, stringAt } from '../../api/json.js';
import type { Correction } from '../convention/signal.js';

/** A machine that was stopped on purpose has Ready=False, because its instance "does not exist". */
export const virtualMachine: Correction = ({ spec, status }, signals) => {
  const state = stringAt(status, 'printableStatus');
  const shouldRun = stringAt(spec, 'runStrategy') === 'Always' || field(spec, 'running') === true;
  if (state === 'Stopped' && shouldRun)
    return [{ sense: 'unready', message: 'is stopped, but should be running' }];
  if (state === 'Stopped' || state === 'Paused') return [];
  return signals.length > 0 ? signals : [{ sense: 'unready', message: 'neither ready nor stopped' }];
};
