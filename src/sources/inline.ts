import { LIMITS } from '../api/names.js';
import { objectsIn } from '../manifests/objects.js';
import { collectManifests } from '../manifests/parse.js';
import type { SourceOf, Unpacked } from './source.js';

export function unpackInline({ objects }: SourceOf<'inline'>): Unpacked {
  const found = structuredClone(objects).map((object, index) => {
    const origin = `spec.source.inline.objects[${index}]`;
    return objectsIn(object, origin, (item) => `${origin}.items[${item}]`);
  });
  return { manifests: collectManifests(found, LIMITS.objects), resolved: { type: 'inline' } };
}
