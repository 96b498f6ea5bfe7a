import { matchesLabels, type LabelSelector } from '../api/labels.js';
import {
  groupKindOf,
  keyOf,
  kindOf,
  NAMESPACES,
  refOf,
  type KubeObject,
  type ObjectRef,
} from '../api/object.js';
import type { BundleDeployment } from '../api/types.js';
import type { Found } from '../discovery/find.js';
import type { ListReader } from '../kube/list-reader.js';
import type { Reader } from '../kube/reader.js';

type Labels = Record<string, string>;

function labelsAlone({ apiVersion, kind, metadata: { namespace, name, labels } }: KubeObject): KubeObject {
  return { apiVersion, kind, metadata: { namespace, name, labels } };
}

/** Selects applications by their labels. It reads each kind of their objects once for each namespace. */
export class LabelFilter {
  loading = false;
  /** Why some labels are not known, if that is for more than a lack of rights. */
  failure?: string;
  private readonly lists = new Map<string, Map<string, KubeObject['metadata']['labels']>>();

  constructor(
    private readonly selector: LabelSelector,
    private readonly reader: Pick<Reader, 'read'>,
  ) {}

  /** Whether its own and its namespace's labels, together with those of any one of its objects, match. */
  matches({ metadata, status }: BundleDeployment, ofNamespace?: Labels): boolean {
    const home = { apiVersion: 'v1', kind: NAMESPACES.kind, name: status?.namespace ?? '' };
    const inherited = ofNamespace ?? this.labelsOf(home);
    const sets = (status?.inventory ?? []).map((entry) => this.labelsOf(entry)).filter(Boolean);
    const all = (sets.length > 0 ? sets : [{}]).map((labels) => ({
      ...inherited,
      ...labels,
      ...metadata.labels,
    }));
    // `tier!=critical` must not select a critical application for one ConfigMap that lacks the label.
    const exclusions = this.selector.matchExpressions?.filter(({ operator }) => /Not/.test(operator));
    return (
      all.some((labels) => matchesLabels(this.selector, labels)) &&
      all.every((labels) => matchesLabels({ matchExpressions: exclusions }, labels))
    );
  }

  private labelsOf(ref: ObjectRef): KubeObject['metadata']['labels'] {
    const key = `${groupKindOf(ref)}/${ref.namespace}`;
    if (!this.lists.has(key)) {
      const snapshot = this.reader.read({ ...kindOf(ref), namespace: ref.namespace, outline: labelsAlone });
      this.loading ||= snapshot.state === 'loading';
      if (snapshot.state === 'failed' && !snapshot.forbidden && !snapshot.uncollected)
        this.failure = `cannot read the labels of ${ref.kind} objects: ${snapshot.message}`;
      const objects = snapshot.state === 'ready' ? snapshot.objects : [];
      this.lists.set(key, new Map(objects.map((each) => [keyOf(refOf(each)), each.metadata.labels ?? {}])));
    }
    return this.lists.get(key)?.get(keyOf(ref));
  }
}

/** An application that is judged live has the labels of each `stored` bundle with which it shares an object. */
export function lentLabels(stored: readonly BundleDeployment[]): (application: BundleDeployment) => Labels {
  // Many applications have the same Namespace, and nothing else in common.
  const keysOf = ({ status }: BundleDeployment): string[] =>
    (status?.inventory ?? []).filter(({ kind }) => kind !== NAMESPACES.kind).map(keyOf);
  const byObject = new Map<string, Labels>();
  for (const bundle of stored)
    for (const key of keysOf(bundle)) byObject.set(key, { ...byObject.get(key), ...bundle.metadata.labels });
  return (application) =>
    Object.fromEntries(keysOf(application).flatMap((key) => Object.entries(byObject.get(key) ?? {})));
}

/** With no selector, all of them. */
export async function withLabels<T extends BundleDeployment & { found?: Pick<Found, 'labels'> }>(
  selector: LabelSelector | undefined,
  all: T[],
  reader: Pick<Reader, 'read'> & Pick<ListReader, 'settle'>,
): Promise<T[]> {
  if (!selector) return all;
  const { matching, failure } = await reader.settle(() => {
    const filter = new LabelFilter(selector, reader);
    return {
      matching: all.filter((each) => filter.matches(each, each.found?.labels)),
      loading: filter.loading,
      failure: filter.failure,
    };
  });
  if (failure) throw new Error(failure);
  return matching;
}
