import type { KubeObject } from '../../api/object.js';
import { conditionIf, findCondition } from '../conditions.js';
import { PASS, type Result } from '../result.js';
import { resultOf } from './results.js';

export function resourceDefinitionRule(crd: KubeObject): Result {
  const conflict = conditionIf(crd.status, 'NamesAccepted', 'False');
  const established = findCondition(crd.status, 'Established');
  if (established?.status === 'True') {
    // Once established, it goes on being served under the names that were last accepted.
    const flaw = conflict ?? conditionIf(crd.status, 'NonStructuralSchema', 'True');
    return flaw ? resultOf(crd, 'Impaired', flaw) : PASS;
  }
  if (conflict) return resultOf(crd, 'Failed', conflict);
  return resultOf(crd, 'NotReady', established ?? 'is not established yet');
}
