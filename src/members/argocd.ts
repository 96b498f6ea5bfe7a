import { field, recordsAt, stringAt } from '../api/json.js';
import { apiVersionOf, kindOf, plainRef, type KubeObject } from '../api/object.js';
import { waitsForManualSync } from '../rules/operators/argo-cd.js';
import { addOwnerAndResources, type Owner } from './gitops.js';
import type { Finder, MemberSource } from './source.js';

const APPLICATION = { apiVersion: 'argoproj.io/v1alpha1', kind: 'Application' };

function deploysHere({ spec }: KubeObject): boolean {
  const server = stringAt(spec, 'destination', 'server') ?? '';
  return (
    /^https:\/\/kubernetes\.default\.svc(\.cluster\.local)?(:443)?\/?$/.test(server) ||
    stringAt(spec, 'destination', 'name') === 'in-cluster'
  );
}

const application: Owner = {
  // Hooks come and go, and what requires pruning is no longer wanted.
  resourcesOf: (app) =>
    recordsAt(deploysHere(app) && app.status, 'resources')
      .filter(({ hook, requiresPruning }) => !hook && !requiresPruning)
      .flatMap((resource) => {
        const [group = '', version, kind, namespace, name] = [
          'group',
          'version',
          'kind',
          'namespace',
          'name',
        ].map((key) => stringAt(resource, key));
        return kind && name
          ? plainRef({ apiVersion: apiVersionOf(group, version || 'v1'), kind, namespace, name })
          : [];
      }),
  awaitsApproval: waitsForManualSync,
  isSyncing: (app) =>
    field(app, 'operation') !== undefined || stringAt(app.status, 'operationState', 'phase') === 'Running',
};

/** An Argo CD Application, and what its `status.resources` lists. */
export const argoSource: MemberSource = {
  list({ argoApplication }, members) {
    if (argoApplication) addOwnerAndResources({ ...APPLICATION, ...argoApplication }, application, members);
  },
};

export const argoFinder: Finder = {
  label: 'argocd',
  find: (read, scope) =>
    read({ ...kindOf(APPLICATION), namespace: scope })
      .filter((app) => deploysHere(app) && !app.metadata.deletionTimestamp)
      .map(({ metadata: { namespace = '', name }, spec }) => ({
        namespace,
        name,
        destination: stringAt(spec, 'destination', 'namespace'),
        observe: { argoApplication: { name, namespace } },
      })),
  observedBy: ({ argoApplication }) => argoApplication,
  markOf({ metadata }) {
    const app =
      metadata.annotations?.['argocd.argoproj.io/tracking-id']?.split(':')[0] ??
      metadata.labels?.['argocd.argoproj.io/instance'];
    // An Application outside Argo CD's own namespace is written NAMESPACE_NAME.
    const [name, namespace] = app?.split('_').reverse() ?? [];
    return app ? { name, namespace } : undefined;
  },
};
