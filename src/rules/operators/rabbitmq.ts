import type { Correction } from '../convention/signal.js';

/** The operator makes the StatefulSet itself, so its absence is a normal part of starting. */
export const rabbitmqCluster: Correction = (_object, signals) =>
  signals.map((each) =>
    each.condition?.reason === 'MissingStatefulSet' ? { ...each, sense: 'unready' } : each,
  );
