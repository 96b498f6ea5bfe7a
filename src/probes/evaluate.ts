import type { KubeObject } from '../api/object.js';
import { withoutSecretValues } from '../api/secrets.js';
import type { Probe } from './compile.js';
import { conditionIf } from '../rules/conditions.js';
import { builtinRule } from '../rules/kinds/index.js';
import type { Context, Result } from '../rules/result.js';
import { selects } from './selector.js';

function saysWorkIsUnderWay({ status }: KubeObject): boolean {
  return Boolean(conditionIf(status, 'Reconciling', 'True') ?? conditionIf(status, 'Ready', 'Unknown'));
}

/** Once an expression has used up its budget, the rest are not run, so that slow probes cannot add up. */
function runProbes(object: KubeObject, probes: readonly Probe[], context: Context): Result[] {
  let spender: string | undefined;
  return probes.map((probe) => {
    const { name, cel } = probe.spec;
    if (spender !== undefined && cel && !probe.error) {
      const message = `not run, because probe ${spender} went over its limit`;
      return { outcome: 'Unknown', reason: 'ProbeError', message, probe: name };
    }
    const result = probe.run(object, context);
    if (result.overBudget) spender = name;
    return result;
  });
}

/** The result of the built-in rule, unless a probe replaces it, then of each probe that selects the object. */
export function evaluate(object: KubeObject, probes: readonly Probe[], context: Context): Result[] {
  const self = withoutSecretValues(object);
  const selecting = probes.filter(({ spec }) => selects(spec.selector, self));
  const builtin = selecting.some(({ spec }) => spec.replaceBuiltin) ? undefined : builtinRule(self, context);
  const working = builtin ? builtin.outcome === 'Working' : saysWorkIsUnderWay(self);
  const results = runProbes(self, selecting, context).map((result): Result =>
    working && result.outcome === 'NotReady' ? { ...result, outcome: 'Working' } : result,
  );
  return builtin ? [builtin, ...results] : results;
}
