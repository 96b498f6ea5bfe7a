import { groupOf } from '../api/object.js';

/** A kind as the API server serves it. */
export interface Resource {
  apiVersion: string;
  kind: string;
  plural: string;
  namespaced: boolean;
  /** It can be listed, but not watched, as with ComponentStatus and some aggregated APIs. */
  unwatchable?: boolean;
}

/** Asks for objects with nothing but their metadata. */
export const METADATA_ONLY = { Accept: 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1' };
export const METADATA_LIST = { Accept: 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1' };

export const MERGE_PATCH = { 'Content-Type': 'application/merge-patch+json' };
export const JSON_PATCH = { 'Content-Type': 'application/json-patch+json' };
export const APPLY_PATCH = { 'Content-Type': 'application/apply-patch+yaml' };

export function apiRoot(apiVersion: string): string {
  const escaped = apiVersion.split('/').map(encodeURIComponent).join('/');
  return groupOf(apiVersion) ? `/apis/${escaped}` : `/api/${escaped}`;
}

/** The path of one object, or with no name, of a collection. */
export function pathOf(
  resource: Resource,
  { namespace, name }: { namespace?: string; name?: string } = {},
): string {
  const scope = resource.namespaced && namespace ? `/namespaces/${encodeURIComponent(namespace)}` : '';
  return `${apiRoot(resource.apiVersion)}${scope}/${resource.plural}${name ? `/${encodeURIComponent(name)}` : ''}`;
}

export const SECRETS: Resource = { apiVersion: 'v1', kind: 'Secret', plural: 'secrets', namespaced: true };
export const CONFIG_MAPS: Resource = {
  apiVersion: 'v1',
  kind: 'ConfigMap',
  plural: 'configmaps',
  namespaced: true,
};

/**
 * Whether one resourceVersion of a kind is later than another. Kubernetes serves decimal counters; anything else
 * (from an aggregated API) cannot be ordered, so what arrived last is believed.
 */
export function isLater(version: string | undefined, than: string | undefined): boolean {
  if (!version || !than || !/^\d+$/.test(version + than)) return version !== than;
  return version.length === than.length ? version > than : version.length > than.length;
}
