import { expect, test } from 'vitest';
import { withoutForeignFields } from '../../../src/install/foreign-fields.js';

const object = (spec: object, managedFields?: object[]) => ({
  apiVersion: 'v1',
  kind: 'Thing',
  metadata: { name: 'a', managedFields },
  spec,
});
const by = (manager: string, fields: object, more = {}) => ({
  manager,
  operation: 'Update',
  fieldsV1: { 'f:spec': fields },
  ...more,
});
const ours = (fields: object) => by('bundle-health', fields, { operation: 'Apply' });
const scaled = by('autoscaler', { 'f:replicas': {} }, { subresource: 'scale' });
const port = 'k:{"port":80,"protocol":"TCP"}';

test.each<[string, object | undefined, object, object[], object]>([
  [
    'an unchanged field that another took is left to it',
    { replicas: 1, a: 1 },
    { replicas: 1, a: 2 },
    [scaled],
    { a: 2 },
  ],
  ['a changed one is forced', { replicas: 1 }, { replicas: 2 }, [scaled], { replicas: 2 }],
  ['a new one is forced', {}, { replicas: 2 }, [scaled], { replicas: 2 }],
  [
    'one that we still share is kept',
    { a: 1 },
    { a: 1 },
    [ours({ 'f:a': {} }), by('kubectl', { 'f:a': {} })],
    { a: 1 },
  ],
  [
    'a key may hold dots',
    { m: { 'a.b': 1, c: 1 } },
    { m: { 'a.b': 1, c: 1 } },
    [by('kubectl', { 'f:m': { 'f:a.b': {} } })],
    { m: { c: 1 } },
  ],
  [
    'a list item is found without its defaulted key, and keeps its keys',
    { ports: [{ port: 80, name: 'x' }] },
    { ports: [{ port: 80, name: 'x' }] },
    [by('kubectl', { 'f:ports': { [port]: { '.': {}, 'f:port': {}, 'f:name': {} } } })],
    { ports: [{ port: 80 }] },
  ],
  [
    'adopting forces all but the scale',
    undefined,
    { replicas: 1, a: 1 },
    [scaled, by('helm', { 'f:a': {} })],
    { a: 1 },
  ],
])('%s', (_name, previous, next, managedFields, expected) => {
  expect(
    withoutForeignFields(object(next), previous && object(previous), object({}, managedFields)).spec,
  ).toEqual(expected);
});
