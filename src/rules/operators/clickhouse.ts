import { stringAt } from '../../api/json.js';
import type { Correction } from '../convention/signal.js';

/** `errors` is a log, which outlives the failures in it. */
export const clickHouse: Correction = ({ status }, signals) =>
  stringAt(status, 'status') === 'Completed' ? [] : signals;
