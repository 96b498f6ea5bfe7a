import { field, isRecord, numberAt, stringAt } from '../../api/json.js';
import type { Correction, Sense } from '../convention/signal.js';

/** By name and by number. Warning means that part of the configuration is not served, as for a route with no upstream. */
const STATES = ['Pending', 'Accepted', 'Rejected', 'Warning'];
const SENSES: Sense[] = ['unready', 'good', 'failed', 'failed'];

/** Gloo Edge reports one state, or one for each installation. */
export const gloo: Correction = ({ status }) => {
  const statuses = field(status, 'statuses');
  return (isRecord(statuses) ? Object.values(statuses) : [status]).map((report) => {
    const state = stringAt(report, 'state') ?? numberAt(report, 'state') ?? 0;
    const sense = SENSES[typeof state === 'number' ? state : STATES.indexOf(state)] ?? 'unready';
    return { sense, message: `state=${state} (${stringAt(report, 'reason') ?? 'no reason given'})` };
  });
};
