import type { KubeObject } from '../../api/object.js';
import { phaseOf } from '../fields.js';
import { PASS, type Result } from '../result.js';
import { resultOf } from './results.js';

export function namespaceRule(namespace: KubeObject): Result {
  return phaseOf(namespace) === 'Terminating' ? resultOf(namespace, 'Failed', 'phase is Terminating') : PASS;
}
