import { recordsAt } from '../api/json.js';
import { pause } from '../kube/backoff.js';
import type { Transport } from '../kube/transport.js';
import { conditionIf } from '../rules/conditions.js';

const TIMEOUT_MS = 60_000;

/** Waits until every CRD is served. `kubectl wait` cannot: it fails on a CRD that has no conditions yet. */
export async function untilEstablished(transport: Transport): Promise<void> {
  for (const deadline = performance.now() + TIMEOUT_MS; performance.now() < deadline; await pause(50)) {
    const list = await transport.json({ path: '/apis/apiextensions.k8s.io/v1/customresourcedefinitions' });
    if (recordsAt(list, 'items').every(({ status }) => conditionIf(status, 'Established', 'True'))) return;
  }
  throw new Error(`the CRDs were not established within ${TIMEOUT_MS / 1000}s`);
}
