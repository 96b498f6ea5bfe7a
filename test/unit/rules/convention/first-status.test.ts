import { describe, expect, it } from 'vitest';
import type { KubeObject, Query } from '../../../../src/api/object.js';
import { judge, widget } from './fixtures.js';

const COLUMN = { additionalPrinterColumns: [{ jsonPath: '.status.phase' }] };

function crd(version: object, kind = 'Widget', plural = 'widgets'): KubeObject {
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.example.com` },
    spec: { group: 'example.com', names: { kind }, versions: [{ name: 'v1', ...version }] },
  };
}

function cluster(...crds: KubeObject[]) {
  const asked: (string | undefined)[] = [];
  const find = ({ name }: Query) => {
    asked.push(name);
    return crds.filter(({ metadata }) => name === undefined || metadata.name === name);
  };
  return { asked, find, complete: true };
}

describe('an object with no status', () => {
  const defaulted = { openAPIV3Schema: { properties: { status: { default: { observedGeneration: -1 } } } } };

  it.each([
    ['a column that reads the status', COLUMN, 'Awaiting'],
    ['a default status', { schema: defaulted }, 'Awaiting'],
    ['only a status subresource', { subresources: { status: {} } }, 'Pass'],
    ['a column that reads the spec', { additionalPrinterColumns: [{ jsonPath: '.spec.status' }] }, 'Pass'],
    ['a column in another version', { ...COLUMN, name: 'v2' }, 'Pass'],
  ])('whose CRD has %s', (_name, version, outcome) => {
    for (const status of [undefined, null, {}, { conditions: null }]) {
      expect(judge(widget(status), cluster(crd(version))).outcome).toBe(outcome);
    }
  });

  it.each([
    ['Policy', 'policies', ['policies.example.com']],
    ['Gateway', 'gateways', ['gateways.example.com']],
    ['Class', 'classes', ['classes.example.com']],
    ['Index', 'indices', ['indexes.example.com', undefined]],
  ])('lists every CRD only if the plural of %s is irregular', (kind, plural, asked) => {
    const context = cluster(crd(COLUMN, kind, plural));
    expect(judge(widget(undefined, { kind }), context).outcome).toBe('Awaiting');
    expect(context.asked).toEqual(asked);
  });

  it('passes if the cluster serves it with no CRD', () => {
    expect(judge(widget(undefined), cluster()).outcome).toBe('Pass');
  });

  it.each([
    ['was not given', { find: () => [], complete: false }],
    ['cannot be read', { find: () => undefined, complete: true }],
  ])('is Unknown if its CRD %s', (why, context) => {
    expect(judge(widget(undefined), context)).toMatchObject({
      outcome: 'Unknown',
      reason: 'ObjectLookupFailure',
      message: expect.stringContaining(why),
    });
  });

  it('is awaited without its CRD if it has empty fields', () => {
    expect(judge(widget({ conditions: [] })).outcome).toBe('Awaiting');
  });
});

it('asks for no CRD when there is a status', () => {
  const context = cluster();
  judge(widget({ endpoint: 'db:5432' }), context);
  expect(context.asked).toEqual([]);
});
