import type { V1Namespace } from '@kubernetes/client-node';
import { PASS, type Result } from '../result.js';
import { resultOf } from './results.js';
import type { Typed } from '../typed.js';

export function namespaceRule(namespace: Typed<V1Namespace>): Result {
  return namespace.status?.phase === 'Terminating'
    ? resultOf(namespace, 'Failed', 'phase is Terminating')
    : PASS;
}
