import { OWNER_NAME_LABEL } from '../api/names.js';
import { refOf, type KubeObject, type Query } from '../api/object.js';
import type { Reader } from '../kube/reader.js';
import { FINDERS } from '../members/index.js';
import { applicationObjects } from '../members/unmanaged.js';
import { findApplications, idOf, NAMESPACES, type Findings, type Found } from './find.js';

/** The `source` of what a BundleDeployment installed. */
const OWN_SOURCE = 'bundle';

/**
 * Objects whose installer's own record was not looked at, because it is in another namespace or may not be read. They are
 * grouped by the application that their marks name, so that a team still sees all that it has.
 */
function byMarks(reader: Reader, scope: string | undefined, findings: Findings): Found[] {
  const known = new Set([...findings.found.map(idOf), ...findings.passedOver]);
  const named = new Set(findings.found.map(({ source, name }) => `${source}/${name}`));
  const read = (query: Query): readonly KubeObject[] => {
    const snapshot = reader.read(query);
    return snapshot.state === 'ready' ? snapshot.objects : [];
  };
  const groups = new Map<string, Found>();
  for (const object of applicationObjects(read, scope)) {
    const here = object.metadata.namespace ?? '';
    const marks = FINDERS.flatMap((finder) => {
      const { name, namespace } = finder.markOf?.(object) ?? {};
      const source = finder.label;
      const found = namespace
        ? known.has(idOf({ source, namespace, name: name ?? '' }))
        : named.has(`${source}/${name}`);
      const unseen = findings.unread.has(source) || (scope !== undefined && namespace !== scope);
      return name ? { source, name, found, unseen } : [];
    });
    const bundle = object.metadata.labels?.[OWNER_NAME_LABEL];
    const mark = bundle
      ? { source: OWN_SOURCE, name: bundle }
      : marks.some(({ found }) => found)
        ? undefined
        : marks.find(({ unseen }) => unseen);
    if (!mark) continue;
    const identity = { source: mark.source, namespace: here, name: mark.name };
    const group = groups.get(idOf(identity)) ?? { ...identity, labels: {}, observe: { objects: [] } };
    group.observe.objects?.push(refOf(object));
    groups.set(idOf(identity), group);
  }
  return [...groups.values()];
}

/** All that a user can see in one namespace or in the cluster, however few of its namespaces they may read. */
export function findVisible(reader: Reader, namespace: string | undefined): Findings {
  const findings = findApplications(reader, { namespace });
  const namespaces =
    !namespace && findings.unread.get('unmanaged')?.state === 'failed' && reader.read(NAMESPACES);
  if (!namespaces || namespaces.state !== 'ready')
    return { ...findings, found: [...findings.found, ...byMarks(reader, namespace, findings)] };
  const each = namespaces.objects.map(({ metadata }) => findVisible(reader, metadata.name));
  return {
    ...findings,
    found: each.flatMap(({ found }) => found),
    loading: each.some(({ loading }) => loading),
  };
}
