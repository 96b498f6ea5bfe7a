import { isOurs, requestOf, sourceOf } from '../api/bundle.js';
import { GROUP } from '../api/names.js';
import type { KubeObject } from '../api/object.js';
import type { BundleDeployment, BundleSpec } from '../api/types.js';
import type { Target } from '../engine/report.js';
import { shareStrings } from '../kube/share-strings.js';

/** A BundleDeployment as it is cached: without its inline objects, which the installer reads when it needs them. */
export interface Bundle extends BundleDeployment {
  /** `requestOf` the spec as it is stored. */
  request: string | undefined;
}

function withoutInlineObjects(spec: BundleSpec): BundleSpec {
  if (!sourceOf(spec)?.inline) return spec;
  const source = { type: 'inline' } as const;
  return spec.template
    ? { ...spec, template: { spec: { ...spec.template.spec, source } } }
    : { ...spec, source };
}

/** Undefined for another provisioner's. The spec keeps its identity for as long as the generation stands. */
export function toBundle(object: KubeObject, before: Bundle | undefined): Bundle | undefined {
  const { apiVersion, kind, spec = {}, status } = object as Partial<BundleDeployment> & KubeObject;
  if (!isOurs(spec)) return undefined;
  const { name, uid, resourceVersion, generation, labels, finalizers, deletionTimestamp } = object.metadata;
  // kubectl's copy of the manifest can be large, so only our own annotations are kept.
  const ours = Object.entries(object.metadata.annotations ?? {}).filter(([key]) =>
    key.startsWith(`${GROUP}/`),
  );
  const annotations = ours.length > 0 ? Object.fromEntries(ours) : undefined;
  const metadata = {
    name,
    uid,
    resourceVersion,
    generation,
    labels,
    annotations,
    finalizers,
    deletionTimestamp,
  };
  shareStrings(status);
  return before && before.metadata.uid === uid && before.metadata.generation === generation
    ? { apiVersion, kind, metadata, spec: before.spec, request: before.request, status }
    : {
        apiVersion,
        kind,
        metadata,
        spec: shareStrings(withoutInlineObjects(spec)),
        request: requestOf(spec),
        status,
      };
}

/** What the engine needs of a bundle. */
export function targetOf({ spec, request, status }: Bundle, sharedProbes?: Target['sharedProbes']): Target {
  const installed = request === undefined ? undefined : status?.install?.active?.content;
  return {
    observe: spec.observe,
    health: spec.health,
    sharedProbes,
    installed,
    installing: request !== undefined && !installed,
  };
}
