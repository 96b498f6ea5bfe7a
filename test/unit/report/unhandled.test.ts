import { expect, test } from 'vitest';
import { conditionOf } from '../../../src/api/bundle.js';
import type { BundleDeployment } from '../../../src/api/types.js';
import { explanationOf } from '../../../src/report/explanation.js';
import { UNHANDLED, unhandledStatus } from '../../../src/report/unhandled.js';
import { configMap, inlineBundle, observing } from '../../support/bundles.js';

test.for([
  ['installs', inlineBundle('new', [configMap('settings')])],
  ['observes', observing('new', [configMap('settings')])],
] as [string, BundleDeployment][])(
  'a bundle that %s, and that no shard ever handled, is Unknown and says why once',
  ([, bundle]) => {
    const status = unhandledStatus(bundle, 0);
    const { verdict, warnings, problems } = explanationOf({ ...bundle, status });
    expect([verdict, conditionOf(status, 'Ready')?.status, conditionOf(status, 'Installed')]).toEqual([
      'Unknown',
      'Unknown',
      undefined,
    ]);
    expect([...warnings, ...problems.map(({ message }) => message)]).toEqual([UNHANDLED.message]);
  },
);
