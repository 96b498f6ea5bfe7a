import type { KubeObject } from '../../api/object.js';
import { conditionIf, findCondition } from '../conditions.js';
import { PASS, type Result } from '../result.js';
import { resultOf } from './results.js';

const TROUBLES = ['NetworkUnavailable', 'MemoryPressure', 'DiskPressure', 'PIDPressure'];

/** A cordoned node is as its owner intends. */
export function nodeRule(node: KubeObject): Result {
  const ready = findCondition(node.status, 'Ready');
  if (ready?.status !== 'True') return resultOf(node, 'NotReady', ready ?? 'has no Ready condition yet');
  const trouble = TROUBLES.map((type) => conditionIf(node.status, type, 'True')).find(Boolean);
  return trouble ? resultOf(node, 'Impaired', trouble) : PASS;
}
