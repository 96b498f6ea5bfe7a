import type { KubeObject } from '../../api/object.js';
import { findCondition } from '../conditions.js';
import { PASS, type Result } from '../result.js';
import { resultOf } from './results.js';

/** `MissingEndpoints` and `FailedDiscoveryCheck` are both part of an ordinary start, so neither is definite. */
export function apiServiceRule(service: KubeObject): Result {
  const available = findCondition(service.status, 'Available');
  if (available?.status === 'True') return PASS;
  return resultOf(service, 'NotReady', available ?? 'has no Available condition yet');
}
