// Rendering is not this product's job. These tell the input of Helm and kustomize from manifests, to say so.

import { field, stringAt } from '../api/json.js';

export const NOT_RENDERED = {
  chart:
    'this is a Helm chart, which bundle-health does not render; use the output of "helm template", ' +
    'or install it with Helm and watch it with spec.observe.helmRelease',
  kustomization:
    'this is a kustomization, which bundle-health does not render; use the output of "kubectl kustomize", ' +
    'or apply it with another tool and watch it with spec.observe',
};

const TOOL_FILE = /(^|[/\\])(Chart\.ya?ml|kustomization\.ya?ml)$/;
const KUSTOMIZE_FIELDS = [
  'resources',
  'bases',
  'components',
  'configMapGenerator',
  'secretGenerator',
  'helmCharts',
];

/** By name only. Flux's own Kustomization objects are often kept in a `kustomization.yaml` too. */
export function mayBeToolFile(path: string): boolean {
  return TOOL_FILE.test(path);
}

/** Why a document cannot be used as it is, if it is Helm's or kustomize's. Neither needs a `kind`. */
export function unrendered(document: unknown, path = ''): string | undefined {
  const has = (key: string): boolean => field(document, key) !== undefined;
  if (stringAt(document, 'apiVersion')?.startsWith('kustomize.config.k8s.io/'))
    return NOT_RENDERED.kustomization;
  if (field(document, 'kind') === 'Kustomization' && !has('apiVersion') && !has('spec'))
    return NOT_RENDERED.kustomization;
  if (has('kind') || has('metadata')) return undefined;
  if (mayBeToolFile(path))
    return /Chart\.ya?ml$/.test(path) ? NOT_RENDERED.chart : NOT_RENDERED.kustomization;
  if (['apiVersion', 'name', 'version'].every(has)) return NOT_RENDERED.chart;
  return KUSTOMIZE_FIELDS.some((key) => Array.isArray(field(document, key)))
    ? NOT_RENDERED.kustomization
    : undefined;
}
