import { describe, expect, it } from 'vitest';
import { unpack } from '../../../src/sources/unpack.js';
import { configMap, widgetCrd } from '../../support/bundles.js';
import { configMapYaml } from '../../support/sources/archive.js';
import { contextWith, outcomeOf } from '../../support/sources/context.js';

describe('inline', () => {
  const inline = (...objects: Record<string, unknown>[]) => ({
    type: 'inline' as const,
    inline: { objects },
  });
  const list = (items: object[]) => ({ apiVersion: 'v1', kind: 'List', items });

  it('flattens Lists, and keeps the objects out of the resolved source', async () => {
    expect(await unpack(inline(configMap('a'), list([configMap('b')])), contextWith())).toEqual({
      manifests: [
        { object: configMap('a'), origin: 'spec.source.inline.objects[0]' },
        { object: configMap('b'), origin: 'spec.source.inline.objects[1].items[0]' },
      ],
      resolved: { type: 'inline' },
    });
  });

  it.each([
    [[], 'the bundle is empty'],
    [[configMap('a'), { kind: 'Pod' }], 'objects[1]: the object has no apiVersion'],
    [
      [configMap('a'), configMap('a')],
      'objects[1]: duplicate ConfigMap a, also defined at spec.source.inline.objects[0]',
    ],
    [[list(Array(3001).fill(configMap('a')))], 'more than the limit of 3,000 objects'],
    [[{ ...configMap('a'), spec: { ids: [2 ** 60] } }], 'objects[0]: an integer is past the limit of 2^53'],
  ])('refuses case %#', async (objects, message) => {
    expect(await outcomeOf(inline(...objects))).toContain(message);
  });

  it("accepts the ends of int64 as a CRD's bounds", async () => {
    const crd = { ...widgetCrd('a.test'), spec: { minimum: -(2 ** 63), maximum: 2 ** 63 } };
    expect(await outcomeOf(inline(crd))).toEqual(['widgets.a.test']);
  });
});

describe('configMaps', () => {
  const utf16 = Buffer.from(`\ufeff${configMapYaml('b')}`, 'utf16le').toString('base64');
  const context = contextWith([
    configMap('text', { 'a.yaml': configMapYaml('a'), 'README.md': '[' }),
    { ...configMap('binary'), binaryData: { 'b.yaml': utf16 } },
  ]);
  const read = (...entries: [name: string, path?: string][]) =>
    outcomeOf(
      { type: 'configMaps', configMaps: entries.map(([name, path]) => ({ configMap: { name }, path })) },
      context,
    );

  it('reads data and binaryData, under manifests/ if there is one', async () => {
    expect(await read(['text'], ['binary', 'more'])).toEqual(['a', 'b']);
    expect(await read(['text', 'docs'], ['binary', './manifests/'])).toEqual(['b']);
  });

  it('refuses a file twice, a path that climbs and an absent ConfigMap', async () => {
    expect(await read(['text'], ['text'])).toContain('ConfigMap text repeats the file a.yaml');
    expect(await read(['text', '../up'])).toContain('it contains ".."');
    expect(await read(['absent'])).toBe('absent not found');
  });
});
