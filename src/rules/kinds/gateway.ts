import { recordsAt, stringAt } from '../../api/json.js';
import type { KubeObject } from '../../api/object.js';
import { findCondition } from '../conditions.js';
import { PASS, type Result } from '../result.js';
import { gatewayConditionsResult, standardConditions } from './gateway-conditions.js';
import { resultOf, worstResult } from './results.js';

export function gatewayClassRule(gatewayClass: KubeObject): Result {
  return gatewayConditionsResult(gatewayClass, gatewayClass.status);
}

/** Also for listener sets. A Gateway stays `Accepted` and `Programmed` while some of its listeners are invalid. */
export function gatewayRule(gateway: KubeObject): Result {
  const declared = recordsAt(gateway.spec, 'listeners').map(({ name }) => name);
  const listeners = recordsAt(gateway.status, 'listeners')
    .filter(({ name }) => declared.length === 0 || declared.includes(name))
    .filter((listener) => standardConditions(listener).length > 0)
    .map((listener) =>
      gatewayConditionsResult(gateway, listener, `listener ${stringAt(listener, 'name') ?? ''}`),
    );
  return worstResult([
    gatewayConditionsResult(gateway, gateway.status),
    findCondition(gateway.status, 'Programmed')
      ? PASS
      : resultOf(gateway, 'Awaiting', 'is not programmed yet'),
    ...listeners,
  ]);
}
