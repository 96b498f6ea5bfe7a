import { conditionOf } from '../../src/api/bundle.js';
import { API_VERSION } from '../../src/api/names.js';
import { refOf, type KubeObject } from '../../src/api/object.js';
import type { BundleStatus } from '../../src/api/types.js';

export function bundleDeployment(name: string, spec: object, metadata: object = {}) {
  return { apiVersion: API_VERSION, kind: 'BundleDeployment', metadata: { name, ...metadata }, spec };
}

export function namespace(name: string) {
  return { apiVersion: 'v1', kind: 'Namespace', metadata: { name } };
}

/** A bundle that installs these objects into a Namespace of its own name, which it brings along. */
export function inlineBundle(name: string, objects: object[], spec: object = {}) {
  const source = { type: 'inline', inline: { objects: [namespace(name), ...objects] } };
  return bundleDeployment(name, { installNamespace: name, source, ...spec });
}

export function configMap(name: string, data: Record<string, string> = {}, metadata: object = {}) {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, ...metadata }, data };
}

export function volumeClaim(name: string) {
  const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  return { apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { name }, spec };
}

export function job(name: string, image = 'app:1', spec: object = {}) {
  const template = { spec: { restartPolicy: 'Never', containers: [{ name: 'main', image }] } };
  return {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { name },
    spec: { backoffLimit: 0, template, ...spec },
  };
}

export function autoscalerOf(name: string) {
  const spec = { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name }, maxReplicas: 10 };
  return { apiVersion: 'autoscaling/v2', kind: 'HorizontalPodAutoscaler', metadata: { name }, spec };
}

/** Defines the kind `Widget` in a group. */
export function widgetCrd(group: string) {
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `widgets.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { plural: 'widgets', kind: 'Widget' },
      versions: [{ name: 'v1', served: true, storage: true, schema }],
    },
  };
}

export function widget(group: string, name: string, metadata: object = {}) {
  return { apiVersion: `${group}/v1`, kind: 'Widget', metadata: { name, ...metadata } };
}

type Bundle = { metadata: { generation?: number } };

/** A predicate for `cluster.until`: the current spec has this verdict, and the `Healthy` message holds this text. */
export function verdictIs(state: string, text = '') {
  const predicate = (status: BundleStatus, { metadata }: Bundle) =>
    status.observedGeneration === metadata.generation &&
    status.health?.state === state &&
    (conditionOf(status, 'Installed')?.status !== 'Unknown' || !conditionOf(status, 'HasValidBundle')) &&
    conditionOf(status, 'Healthy')?.message.includes(text);
  return Object.assign(predicate, { toString: () => `verdict ${state} with "${text}"` });
}

/** Likewise for the reason and message of `Installed`. */
export function installStateIs(reason: string, text = '') {
  const predicate = (status: BundleStatus, { metadata }: Bundle) => {
    const installed = conditionOf(status, 'Installed');
    return (
      status.observedGeneration === metadata.generation &&
      installed?.reason === reason &&
      installed.message.includes(text)
    );
  };
  return Object.assign(predicate, { toString: () => `install state ${reason} with "${text}"` });
}

/** The verdicts in a recording, with repeats merged. */
export function verdictsIn(statuses: BundleStatus[]): string[] {
  return statuses
    .flatMap(({ health }) => health?.state ?? [])
    .filter((state, i, all) => state !== all[i - 1]);
}

/** A bundle that observes these objects, in the namespace `default`. */
export function observing(name: string, members: KubeObject[], spec: object = {}) {
  const objects = members.map((member) => ({ ...refOf(member), namespace: 'default' }));
  return bundleDeployment(name, { observe: { objects }, ...spec });
}
