import { expect, test } from 'vitest';
import { parseSelector, formatSelector } from '../../../src/api/labels.js';
import { Gate } from '../../../src/cli/wait/gate.js';
import { discoveredFrom, isBundleName, namesFor } from '../../../src/discovery/bundles.js';
import { bundleWith, entry, installed, SINCE } from '../../support/explained.js';

const STATUSES = {
  Excused: { health: { state: 'Healthy' }, inventory: [entry('Deployment', 'web', { failingSince: SINCE })] },
  Running: { health: { state: 'Impaired' }, inventory: [entry('Job', 'migrate', { verdict: 'Impaired' })] },
  Broken: { ...installed('False', 'InstallationBroken'), health: { state: 'Broken', objects: '' } },
  UpgradeFailed: { ...installed('False', 'UpgradeFailed'), health: { state: 'Impaired', objects: '' } },
};

test.for<[string, object, string[], string | undefined]>([
  ['two good rounds pass', {}, ['Healthy', 'Healthy'], 'passed'],
  ['one does not', {}, ['Progressing', 'Healthy'], undefined],
  ['one bad round does not fail', {}, ['Healthy', 'Broken'], undefined],
  ['two do', {}, ['Broken', 'Broken'], 'failed'],
  ['a failed upgrade fails though its objects pass', {}, ['UpgradeFailed', 'UpgradeFailed'], 'failed'],
  ['Impaired passes', {}, ['Impaired', 'Impaired'], 'passed'],
  ['unless strict', { strict: true }, ['Impaired', 'Impaired'], 'failed'],
  [
    'a break starts --stable-for afresh',
    { stableFor: 20_000 },
    ['Healthy', 'Healthy', 'Progressing', 'Healthy', 'Healthy'],
    undefined,
  ],
  ['a failure within brokenAfter does not pass', {}, ['Excused', 'Excused'], undefined],
  ['nor does a Job that is still running', {}, ['Running', 'Running'], undefined],
  ['Unknown is waited out', {}, ['Unknown', 'Unknown'], undefined],
])('%s', ([, options, states, ending]) => {
  const gate = new Gate({ stableFor: 0, ...options });
  const endings = states.map((state, round) =>
    gate.decide(bundleWith(STATUSES[state] ?? { health: { state } }), false, round * 10_000),
  );
  expect(endings.find(Boolean)).toBe(ending);
});

test.for([
  ['a=b,c!=d', 'a in (b),c notin (d)'],
  ['tier in (web, db), !canary, x.io/y', 'tier in (web,db),!canary,x.io/y'],
])('the selector %s is read as kubectl reads it', ([text, meaning]) => {
  expect(formatSelector(parseSelector(text!))).toBe(meaning);
});

test.for(['app', 'a'.repeat(53), `${'a'.repeat(40)}.b-c.${'d'.repeat(200)}`, 'Not_Valid'])(
  'a bundle for %s has a valid name that shows it to be ours',
  (name) => {
    const found = { source: 'argocd', namespace: 'n'.repeat(11), name };
    const metadata = {
      labels: { 'core.rukpak.io/discovered': 'argocd' },
      annotations: { 'core.rukpak.io/discovered-from': `argocd/${found.namespace}/${name}` },
    };
    for (const each of namesFor(found))
      expect([
        isBundleName(each),
        discoveredFrom({ metadata: { ...metadata, name: each }, spec: {} }),
      ]).toEqual([true, found]);
    expect(discoveredFrom({ metadata: { ...metadata, name: 'copy' }, spec: {} })).toBeUndefined();
  },
);
