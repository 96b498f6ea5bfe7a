import { stringAt } from '../../api/json.js';
import { conditionsOf } from '../conditions.js';
import type { Correction, Sense, Signal } from '../convention/signal.js';

const HEALTH = new Map<string, Sense>([
  ['Healthy', 'good'],
  ['Suspended', 'good'],
  ['Progressing', 'working'],
  ['Missing', 'unready'],
  ['Degraded', 'failed'],
]);

function report(sense: Sense, name: string, explanation: string | undefined): Signal {
  return { sense, explanation, message: explanation ? `${name} (${explanation})` : name };
}

/** The last sync stays in the status for good. Its failure matters only while the application is out of sync. */
function syncSignals(status: unknown): Signal[] {
  const [phase, why] = ['phase', 'message'].map((key) => stringAt(status, 'operationState', key));
  if (phase === 'Running') return [report('working', 'a sync is running', why)];
  if (stringAt(status, 'sync', 'status') !== 'OutOfSync') return [];
  if (phase === 'Failed' || phase === 'Error') return [report('failed', 'the last sync failed', why)];
  return [{ sense: 'impaired', message: 'sync=OutOfSync' }];
}

/** An Application sums up its resources in `health`. Its conditions have no status, and are listed while they hold. */
export const application: Correction = ({ status }) => {
  const health = stringAt(status, 'health', 'status') ?? 'Unknown';
  const errors = conditionsOf(status).filter(({ type }) => type.endsWith('Error'));
  return [
    report(HEALTH.get(health) ?? 'working', `health=${health}`, stringAt(status, 'health', 'message')),
    ...errors.map(({ type, message }) => report('failed', type, message)),
    ...syncSignals(status),
  ];
};
