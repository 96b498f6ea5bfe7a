import { numberAt, recordsAt, stringAt } from '../../api/json.js';
import { describeRef, type KubeObject } from '../../api/object.js';
import { isStale } from '../conditions.js';
import type { Result } from '../result.js';
import { gatewayConditionsResult, standardConditions } from './gateway-conditions.js';
import { resultOf, staleResult, worstResult } from './results.js';

interface Parent {
  /** `Gateway edge/public`, with the API's defaults filled in. */
  name: string;
  section?: string;
  port?: number;
}

/** What one controller says about one parent or ancestor. */
interface ParentStatus {
  parent: Parent;
  entry: unknown;
  stale: boolean;
}

function parentOf(object: KubeObject, ref: unknown): Parent {
  return {
    name: describeRef({
      kind: stringAt(ref, 'kind') ?? 'Gateway',
      namespace: stringAt(ref, 'namespace') ?? stringAt(object.metadata, 'namespace'),
      name: stringAt(ref, 'name') ?? '',
    }),
    section: stringAt(ref, 'sectionName'),
    port: numberAt(ref, 'port'),
  };
}

function describeParent({ name, section }: Parent): string {
  return section ? `${name}, listener ${section}` : name;
}

function parentStatusesOf(object: KubeObject, list: string, refField: string): ParentStatus[] {
  return recordsAt(object.status, list).map((entry) => {
    const conditions = standardConditions(entry);
    const stale = conditions.length > 0 && conditions.every((condition) => isStale(object, condition));
    return { parent: parentOf(object, entry[refField]), entry, stale };
  });
}

/** Some controllers leave the section and port out of their report. */
function isAbout({ parent }: ParentStatus, { name, section, port }: Parent): boolean {
  return parent.name === name && (parent.section ?? section) === section && (parent.port ?? port) === port;
}

/** Only the controller that wrote an entry may remove it, so one that is gone leaves a stale entry for ever. */
function parentsResult(object: KubeObject, statuses: ParentStatus[], ifNone: string): Result {
  if (statuses.length === 0) return resultOf(object, 'Awaiting', ifNone);
  const current = statuses.filter(({ stale }) => !stale);
  if (current.length === 0) return staleResult(object);
  return worstResult(
    current.map(({ entry, parent }) => gatewayConditionsResult(object, entry, describeParent(parent))),
  );
}

export function routeRule(route: KubeObject): Result {
  const statuses = parentStatusesOf(route, 'parents', 'parentRef');
  const declared = recordsAt(route.spec, 'parentRefs').map((ref) => parentOf(route, ref));
  // A route that names no parent may still be attached to a default Gateway.
  const parents =
    declared.length > 0 ? declared : statuses.filter(({ stale }) => !stale).map(({ parent }) => parent);
  return worstResult(
    parents.map((parent) => {
      const own = statuses.filter((status) => isAbout(status, parent));
      return parentsResult(route, own, `${describeParent(parent)} has not accepted it yet`);
    }),
  );
}

/** A policy does not name its ancestors: they are whichever Gateways lead to its target. */
export function policyRule(policy: KubeObject): Result {
  return parentsResult(
    policy,
    parentStatusesOf(policy, 'ancestors', 'ancestorRef'),
    'no Gateway has accepted it yet',
  );
}
