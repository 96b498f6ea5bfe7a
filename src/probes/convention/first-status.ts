import { field, recordsAt, stringAt } from '../../api/json.js';
import { groupOf, versionOf, type KubeObject } from '../../api/object.js';
import { PASS, type Context, type Result } from '../result.js';

const CRDS = { group: 'apiextensions.k8s.io', version: 'v1', kind: 'CustomResourceDefinition' };

const READS_STATUS = /^\{?\.status\b/;

function pluralOf(kind: string): string {
  const name = kind.toLowerCase();
  if (/(?:s|x|z|ch|sh)$/.test(name)) return `${name}es`;
  return /[^aeiou]y$/.test(name) ? `${name.slice(0, -1)}ies` : `${name}s`;
}

/** The object's CRD as a list of at most one, or undefined while CRDs cannot be read. */
function findDefinition({ apiVersion, kind }: KubeObject, context: Context): KubeObject[] | undefined {
  const group = groupOf(apiVersion);
  const defines = (crd: KubeObject): boolean =>
    stringAt(crd, 'spec', 'group') === group && stringAt(crd, 'spec', 'names', 'kind') === kind;
  const guessed = context.find({ ...CRDS, name: `${pluralOf(kind)}.${group}` })?.filter(defines);
  // Asking with no name loads every CRD of the cluster.
  return guessed?.length === 0 ? context.find(CRDS)?.filter(defines) : guessed;
}

/**
 * A status subresource alone shows nothing, and neither do conditions in the schema: generators scaffold the
 * first, and many kinds that are only configuration declare the second for an optional controller.
 */
function expectsStatus(crd: KubeObject, version: string): boolean {
  const served = recordsAt(crd, 'spec', 'versions').find((each) => stringAt(each, 'name') === version);
  const status = field(served, 'schema', 'openAPIV3Schema', 'properties', 'status');
  return (
    field(status, 'default') !== undefined ||
    recordsAt(served, 'additionalPrinterColumns').some((column) =>
      READS_STATUS.test(stringAt(column, 'jsonPath') ?? ''),
    )
  );
}

/** Judges an object that has no status by whether its CRD shows that one will come. */
export function awaitFirstStatus(object: KubeObject, context: Context): Result {
  // The API server requires a dot in a CRD's group.
  if (!groupOf(object.apiVersion).includes('.')) return PASS;
  const found = findDefinition(object, context);
  const crd = found?.[0];
  if (crd) {
    const expected = expectsStatus(crd, versionOf(object.apiVersion));
    return expected ? { outcome: 'Awaiting', message: 'no status yet' } : PASS;
  }
  // A kind that is served with no CRD belongs to an aggregated API.
  if (found && context.complete) return PASS;
  return {
    outcome: 'Unknown',
    reason: 'ObjectLookupFailure',
    message: `no status, and its CustomResourceDefinition ${found ? 'was not given' : 'cannot be read'}`,
  };
}
