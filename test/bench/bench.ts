import { pause } from '../../src/kube/backoff.js';
import type { Rig } from './rig.js';

export interface Bench {
  rig: Rig;
  bundles: string[];
  twins: string[];
  samples: number;
  /** Of churn. */
  minutes: number;
  /** How many requests the archive server has served. */
  fetches: () => number;
  /** Inline, but one in ten is fetched over HTTP. */
  sourceOf: (name: string) => object | undefined;
}

export const quantile = (values: number[], q: number) =>
  values.toSorted((a, b) => a - b)[Math.ceil(values.length * q) - 1]!;

export const report = (what: string, figure: string) => console.log(`${what.padEnd(46)} ${figure}`);

/** Waits until the controller has stopped making requests, Events included. */
export async function settle(rig: Rig) {
  for (let requests; !requests || busy(requests()).length > 0; await pause(1500))
    requests = rig.requestsFromNow();
}

export const busy = (requests: ReturnType<ReturnType<Rig['requestsFromNow']>>) =>
  requests.filter(({ verb, objectRef }) => verb !== 'watch' && objectRef?.resource !== 'leases');
