import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shellWord } from '../../../src/api/text.js';
import type { Finding } from '../../../src/api/types.js';
import { commandsFor } from '../../../src/report/commands.js';
import { explanationOf } from '../../../src/report/explanation.js';
import { leaseWarning } from '../../../src/cli/explain/lease.js';
import { nearNames } from '../../../src/cli/explain/suggest.js';
import { ageOf, wantsColour } from '../../../src/cli/terminal.js';
import { bundleWith, finding, judged, podCause, SCREEN } from '../../support/explained.js';

const commands = (worst: Partial<Finding>, target = {}) =>
  commandsFor(explanationOf(bundleWith(judged(finding(worst)))), target);

const DESCRIBE = 'kubectl describe deployment/web -n shop';

test.for<[Partial<Finding>, string[]]>([
  [{}, [DESCRIBE]],
  [
    { causes: [podCause('web-1', { reason: 'Unschedulable' })] },
    [DESCRIBE, 'kubectl describe pod/web-1 -n shop'],
  ],
  [
    { causes: [podCause('web-1', { reason: 'Unschedulable', count: 3 })] },
    [DESCRIBE, 'kubectl get pods -o wide -n shop'],
  ],
  [
    {
      causes: [
        podCause('web-1', {
          reason: 'ContainerFailed',
          container: { name: 'setup', role: 'init container', exitCode: 2 },
        }),
      ],
    },
    [DESCRIBE, 'kubectl describe pod/web-1 -n shop', 'kubectl logs pod/web-1 --container=setup -n shop'],
  ],
  [
    { object: { apiVersion: 'example.com/v1', kind: 'Service', name: "-it's $HOME" } },
    [`kubectl describe 'service.example.com/-it'\\''s $HOME'`],
  ],
  [{ object: undefined }, ['kubectl describe bundledeployment/shop']],
])('suggests commands for %j', ([worst, expected]) => {
  expect(commands(worst)).toEqual(expected);
});

test('suggested commands stay on the cluster that was asked about', () => {
  expect(commands({}, { kubeconfig: 'my config', context: 'prod' })).toEqual([
    `${DESCRIBE} '--kubeconfig=my config' --context=prod`,
  ]);
});

test('a real shell reads each quoted word back unchanged', () => {
  const words = fc.sample(fc.string({ unit: fc.constantFrom(...`a '"\\$*?~#=!{}é`.split('')) }), {
    seed: 6,
    numRuns: 300,
  });
  const printed = execFileSync('sh', ['-c', `printf '%s\\n' ${words.map(shellWord).join(' ')}`], {
    encoding: 'utf8',
  });
  expect(printed.split('\n').slice(0, -1)).toEqual(words);
});

test.for<[string, string[]]>([
  ['shpo', ['shop']],
  ['SHOP', ['shop', 'shop-staging']],
  ['cert', ['cert-manager']],
  ['certmanger', ['cert-manager']],
  ['bd/cert-manager', ['cert-manager']],
  ['kafka', []],
  ['', []],
])('%j is near %j', ([typed, near]) => {
  expect(nearNames(typed, ['cert-manager', 'db', 'shop-staging', 'shop'])).toEqual(near);
});

const held = (renewTime?: string) => ({ holderIdentity: 'pod-1', leaseDurationSeconds: 15, renewTime });

test.for<[object | undefined, RegExp]>([
  [held('2030-01-31T11:59:58.000000Z'), /^fresh$/],
  [held('2030-01-31T11:59:30.000000Z'), /^fresh$/],
  [held('2030-01-31T12:05:00.000000Z'), /^fresh$/],
  [held('2030-01-31T11:59:29.123456Z'), /ops\/bundle-health is stale \(last renewed 2030-01-31T11:59:29Z\)/],
  [held(), /is stale \(never renewed\)/],
  [{ ...held('2030-01-31T11:59:58.000000Z'), holderIdentity: '' }, /was released/],
  [undefined, /has no holder/],
])('the Lease %j is %s', ([spec, expected]) => {
  expect(leaseWarning(spec, 'ops', SCREEN.now) ?? 'fresh').toMatch(expected);
});

test.for<[string, string | undefined]>([
  ['2030-01-31T11:58:01Z', '119s'],
  ['2030-01-31T09:00:00Z', '3h'],
  ['2030-01-01T00:00:00Z', '30d'],
  ['2030-01-31T12:00:09Z', '0s'],
  ['soon', undefined],
])('%s was %s ago', ([time, age]) => {
  expect(ageOf(time, SCREEN)).toBe(age);
});

test.for<[boolean | undefined, NodeJS.ProcessEnv, boolean]>([
  [true, {}, true],
  [true, { NO_COLOR: '' }, true],
  [true, { NO_COLOR: '1' }, false],
  [true, { TERM: 'dumb' }, false],
  [undefined, {}, false],
])('with a terminal %s and %j, colour is %s', ([isTTY, env, expected]) => {
  expect(wantsColour({ isTTY }, env)).toBe(expected);
});
