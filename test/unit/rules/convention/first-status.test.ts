import { describe, expect, it, vi } from 'vitest';
import type { KubeObject } from '../../../../src/api/object.js';
import { judge, widget } from './fixtures.js';

const COLUMN = { additionalPrinterColumns: [{ jsonPath: '.status.phase' }] };

function crd(version: object): KubeObject {
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: 'widgets.example.com' },
    spec: { group: 'example.com', names: { kind: 'Widget' }, versions: [{ name: 'v1', ...version }] },
  };
}

const cluster = (...crds: KubeObject[]) => ({
  definitionOf: vi.fn<() => KubeObject[]>(() => crds),
  find: vi.fn<() => undefined>(),
  complete: true,
});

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

  it('asks for its own CRD, and lists none', () => {
    const context = cluster();
    judge(widget(undefined, { kind: 'Index' }), context);
    expect(context.definitionOf).toHaveBeenCalledOnce();
    expect(context.find).not.toHaveBeenCalled();
  });

  it('passes if the cluster serves it with no CRD', () => {
    expect(judge(widget(undefined), cluster()).outcome).toBe('Pass');
  });

  it.each([
    ['was not given', { definitionOf: () => [], complete: false }],
    ['cannot be read', { definitionOf: () => undefined, complete: true }],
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
  expect(context.definitionOf).not.toHaveBeenCalled();
});
