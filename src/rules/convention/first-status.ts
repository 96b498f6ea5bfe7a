import { field, isRecord, recordsAt, stringAt } from '../../api/json.js';
import { groupOf, versionOf, type KubeObject } from '../../api/object.js';
import { PASS, type Context, type Result } from '../result.js';

const AWAITING: Result = { outcome: 'Awaiting', message: 'no status yet' };

function isEmpty(value: unknown): boolean {
  if (typeof value === 'object' && value !== null) return Object.keys(value).length === 0;
  return value === null || value === undefined || value === '';
}

/** Whether a status is absent, or has only empty fields. */
export function isBlank(status: unknown): boolean {
  return isRecord(status) ? Object.values(status).every(isEmpty) : isEmpty(status);
}

/** A status subresource or schema alone shows nothing: many kinds that are only configuration declare one. */
function expectsStatus(crd: KubeObject, version: string): boolean {
  const served = recordsAt(crd, 'spec', 'versions').find((each) => stringAt(each, 'name') === version);
  const columns = recordsAt(served, 'additionalPrinterColumns');
  return (
    columns.some((column) => /^\.status\b/.test(stringAt(column, 'jsonPath') ?? '')) ||
    !isBlank(field(served, 'schema', 'openAPIV3Schema', 'properties', 'status', 'default'))
  );
}

/** Judges an object whose status is blank by whether its CRD shows that one will come. */
export function awaitFirstStatus(object: KubeObject, context: Context): Result {
  // The API server requires a dot in a CRD's group.
  if (!groupOf(object.apiVersion).includes('.')) return PASS;
  const found = context.definitionOf(object);
  const crd = found?.[0];
  if (crd) return expectsStatus(crd, versionOf(object.apiVersion)) ? AWAITING : PASS;
  // A kind that is served with no CRD belongs to an aggregated API.
  if (found && context.complete) return PASS;
  // With no CRD to ask, fields that stand empty show what is to come.
  if (found && !isEmpty(object.status)) return AWAITING;
  return {
    outcome: 'Unknown',
    reason: 'ObjectLookupFailure',
    message: `no status, and its CustomResourceDefinition ${found ? 'was not given' : 'cannot be read'}`,
  };
}
