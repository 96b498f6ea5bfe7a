import { expect, it } from 'vitest';
import { probeSchema } from '../../../../src/api/schema/probe.js';
import { compileProbe } from '../../../../src/probes/compile.js';
import { OPERATOR_PROBES } from '../../../../src/probes/convention/operators.js';
import { conditions, judge, widget } from './fixtures.js';

it.each(OPERATOR_PROBES)('the probe for $selector.group is one that a user could write', (spec) => {
  expect(probeSchema.safeParse(spec).error).toBeUndefined();
  expect(compileProbe(spec).error).toBeUndefined();
});

const absent = conditions('Ready=False/VMINotExists: VMI does not exist');

it.each([
  ['gloo.solo.io', 'Upstream', { state: 1 }, 'Pass'],
  ['gloo.solo.io', 'Upstream', { state: 0 }, 'NotReady'],
  ['gloo.solo.io', 'Upstream', { state: 2 }, 'Failed'],
  [
    'gateway.solo.io',
    'RouteTable',
    { statuses: { a: { state: 'Accepted' }, b: { state: 'Warning' } } },
    'Failed',
  ],
  ['karpenter.sh', 'NodePool', conditions('Ready=False/UnhealthyDependents'), 'Failed'],
  ['karpenter.sh', 'NodeClaim', conditions('Launched=True'), 'NotReady'],
  ['karpenter.sh', 'Provisioner', { resources: { cpu: '8' } }, 'Pass'],
  ['karpenter.k8s.aws', 'EC2NodeClass', conditions('Ready=Unknown'), 'Working'],
  ['serving.knative.dev', 'Service', conditions('Ready=False/ExitCode1'), 'Failed'],
  ['serving.knative.dev', 'Service', { observedGeneration: 1, ...conditions('Ready=False') }, 'Stale'],
  ['kubevirt.io', 'VirtualMachine', { printableStatus: 'Stopped', ...absent }, 'Pass'],
  ['kubevirt.io', 'VirtualMachine', { printableStatus: 'Starting', ...conditions('Ready=False') }, 'Working'],
  ['kubevirt.io', 'VirtualMachine', { printableStatus: 'ErrorUnschedulable' }, 'Failed'],
])('%s %s with %j gives %s', (group, kind, status, outcome) => {
  expect(judge(widget(status, { apiVersion: `${group}/v1`, kind })).outcome).toBe(outcome);
});

it("quotes the operator's own words", () => {
  const object = widget({ state: 2, reason: 'domain is taken' }, { apiVersion: 'gloo.solo.io/v1' });
  expect(judge(object).message).toBe('state=2 (domain is taken)');
});
