import { groupKindOf } from '../api/object.js';
import type { Manifest } from '../manifests/objects.js';

/** In a CRD these are floats to Kubernetes too, and generators do set them to the ends of int64. */
const FLOAT_FIELDS = ['minimum', 'maximum'];

function holdsLargeInteger(value: unknown, exempt: string[]): boolean {
  if (typeof value === 'number')
    return Math.abs(value) > Number.MAX_SAFE_INTEGER && Math.abs(value) <= 2 ** 63;
  if (typeof value !== 'object' || value === null) return false;
  return Object.entries(value).some(
    ([key, item]) => !exempt.includes(key) && holdsLargeInteger(item, exempt),
  );
}

/** Kubernetes keeps 64 bits of an integer and JavaScript 53. Installing a rounded one would be silent damage. */
export function rejectLargeIntegers(manifests: readonly Manifest[]): void {
  for (const { object, origin } of manifests) {
    const isCrd = groupKindOf(object) === 'CustomResourceDefinition.apiextensions.k8s.io';
    if (holdsLargeInteger(object, isCrd ? FLOAT_FIELDS : [])) {
      throw new Error(`${origin}: an integer is past the limit of 2^53, and would be installed rounded`);
    }
  }
}
