import { stringAt } from '../../api/json.js';
import type { Correction } from '../convention/signal.js';

/** A RayJob reports its run in `jobStatus`. */
export const rayJob: Correction = ({ status }, signals) =>
  stringAt(status, 'jobStatus') === 'RUNNING'
    ? [...signals, { sense: 'running', message: 'jobStatus=RUNNING' }]
    : signals;
