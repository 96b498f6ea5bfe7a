import { expect, test } from 'vitest';
import { named } from '../../../src/monitor/names.js';

const release = (namespace: string, name: string, ...workloads: string[]): any => ({
  metadata: { name: `${namespace}.${name}` },
  spec: {
    observe: name === 'unmanaged' ? { unmanaged: { namespace } } : { helmRelease: { namespace, name } },
  },
  status: {
    inventory: workloads.map((each) => ({
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      namespace,
      name: each,
    })),
  },
});
const all = [
  release('web', 'shop', 'front', 'api'),
  release('eu', 'blog', 'api'),
  release('us', 'blog', 'shop'),
  release('tools', 'unmanaged', 'cron'),
  { metadata: { name: 'front' }, spec: { installNamespace: 'old' } },
  { ...release('pay', 'ledger'), metadata: { name: 'books' } },
  {
    ...release('mail', 'sender', 'smtp'),
    metadata: { name: 'mailer' },
    spec: { source: { type: 'inline' } },
  },
];

test.for<[string, object, string | undefined]>([
  ['shop', {}, 'web.shop'],
  ['web/shop', {}, 'web.shop'],
  ['bd/web.shop', {}, 'web.shop'],
  ['web.shop', { namespace: 'eu' }, undefined],
  ['shop', { namespace: 'us' }, 'us.blog'],
  ['shop', { namespace: 'eu' }, undefined],
  ['blog', { namespace: 'eu' }, 'eu.blog'],
  ['blog', { preferred: 'us' }, 'us.blog'],
  ['front', {}, 'front'],
  ['front', { namespace: 'web' }, 'web.shop'],
  ['deploy/front', {}, 'web.shop'],
  ['deployments.v1.apps/api', { namespace: 'eu' }, 'eu.blog'],
  ['deployment.other.io/front', {}, undefined],
  ['pod/front-784d85fd45-bbmrw', {}, 'web.shop'],
  ['pod/front-0', {}, undefined],
  ['sts/front', {}, undefined],
  ['tools', {}, 'tools.unmanaged'],
  ['pay.ledger', {}, 'books'],
  ['mail.mailer', {}, 'mailer'],
  ['web.mailer', {}, undefined],
])('%s with %j is %s', ([typed, scope, expected]) => {
  expect(named(typed, all, scope)?.metadata.name).toBe(expected);
});

test('a name that fits two equally is refused', () => {
  expect(() => named('deployment/api', all)).toThrow('could be eu.blog, web.shop');
});
