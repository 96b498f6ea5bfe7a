import leven from 'leven';
import { namespaceOf, sourceOf } from '../api/bundle.js';
import { groupOf, type ObjectRef } from '../api/object.js';
import { compareText, someOf } from '../api/text.js';
import type { BundleDeployment } from '../api/types.js';
import { hasCode } from '../kube/errors.js';
import type { Transport } from '../kube/transport.js';
import { isIn } from '../report/fleet.js';

// From a name as a person would type it to an application.

const WORKLOADS = ['Deployment', 'StatefulSet', 'DaemonSet', 'CronJob', 'Job', 'Pod', 'Rollout'];
/** kubectl's short names. */
const SHORT_NAMES: Partial<Record<string, string>> = {
  Deployment: 'deploy',
  StatefulSet: 'sts',
  DaemonSet: 'ds',
  CronJob: 'cj',
  Pod: 'po',
  Service: 'svc',
  Ingress: 'ing',
  PersistentVolumeClaim: 'pvc',
  HorizontalPodAutoscaler: 'hpa',
};

/** What each controller puts after a workload's name to name its pods. */
const POD_SUFFIXES: Partial<Record<string, RegExp>> = {
  Deployment: /-[a-z0-9]{6,10}-[a-z0-9]{5}$/,
  StatefulSet: /-\d+$/,
  DaemonSet: /-[a-z0-9]{5}$/,
  Job: /-[a-z0-9]{5}$/,
  CronJob: /-\d+-[a-z0-9]{5}$/,
};

const MAX_SUGGESTIONS = 3;
const SHORTEST_PART = 3;

function contains(whole: string, part: string): boolean {
  return part.length >= SHORTEST_PART && whole.includes(part);
}

/** Names within a typing slip or two, and names that hold the typed one or are held in it; nearest first. */
export function nearNames(typed: string, names: readonly string[]): string[] {
  const wanted = typed.toLowerCase();
  const slips = Math.min(3, Math.ceil(wanted.length / 3));
  return names
    .map((name) => ({ name, distance: leven(wanted, name) }))
    .filter(({ name, distance }) => distance <= slips || contains(name, wanted) || contains(wanted, name))
    .sort((a, b) => a.distance - b.distance || compareText(a.name, b.name))
    .slice(0, MAX_SUGGESTIONS)
    .map(({ name }) => name);
}

export function unknownName(typed: string, names: readonly string[], namespace?: string): Error {
  const near = nearNames(typed.replace(/^.*\//, ''), names);
  const hint =
    namespace && names.includes(bareName(typed))
      ? 'there is one elsewhere'
      : near.length > 0
        ? `did you mean ${near.join(' or ')}?`
        : '"kubectl bd scan -A" lists them';
  const where = namespace ? ` in the namespace ${namespace}` : '';
  return new Error(`there is no application named ${JSON.stringify(typed)}${where}; ${hint}`);
}

/** A name as it was typed, perhaps in the form that `kubectl get -o name` prints. */
export function bareName(typed: string): string {
  return typed.replace(/^(bds?|bundledeployments?)(\.[\w.]+)?\//i, '');
}

/** Whether `typed` is `KIND/NAME` for this object, with the kind in any of the ways that kubectl takes. */
export function isAddress(typed: string, { apiVersion, kind, name }: ObjectRef): boolean {
  const [, word = '', group, rest] = /^([^./]+)(?:\.(?:v\d\w*\.)?([^/]+))?\/(.+)$/.exec(typed) ?? [];
  const lower = kind.toLowerCase();
  const words = [lower, `${lower}s`, `${lower}es`, lower.replace(/y$/, 'ies'), SHORT_NAMES[kind]];
  return rest === name && words.includes(word.toLowerCase()) && (!group || group === groupOf(apiVersion));
}

function isPodOf(typed: string, { kind, name }: ObjectRef): boolean {
  const [suffix, pod] = [POD_SUFFIXES[kind], /^(?:pods?|po)\/(.+)$/i.exec(typed)?.[1]];
  return suffix !== undefined && pod !== name && pod?.replace(suffix, '') === name;
}

/** How closely a name fits an application, the closest being 0. Infinity if it does not fit. */
export function fitOf(typed: string, bundle: BundleDeployment, namespace?: string): number {
  const { metadata, spec, status } = bundle;
  const { observe = {} } = spec;
  const isHere = !namespace || isIn(namespace, bundle);
  const record = observe.helmRelease ?? observe.argoApplication ?? observe.fluxKustomization;
  const objects = (status?.inventory ?? []).filter((each) => !namespace || each.namespace === namespace);
  const fit = [
    isHere && metadata.name === bareName(typed),
    isHere && record && [record.name, `${record.namespace}/${record.name}`].includes(typed),
    // `scan` reads no BundleDeployment for its names, and calls an application NAMESPACE.NAME.
    isHere && record && typed === `${record.namespace}.${record.name}`,
    sourceOf(spec) &&
      objects.some((each) => each.namespace && typed === `${each.namespace}.${metadata.name}`),
    objects.some((each) => isAddress(typed, each) || (each.name === typed && WORKLOADS.includes(each.kind))),
    objects.some((each) => isPodOf(typed, each)),
    isHere && observe.unmanaged?.namespace === typed,
    // One that has not been installed yet is in no namespace, so none rules it out.
    metadata.name === bareName(typed) && !namespaceOf(spec, status?.inventory),
  ].findIndex(Boolean);
  return fit < 0 ? Infinity : fit;
}

/** The application that fits best. Among equals, the one in the `preferred` namespace; otherwise it throws. */
export function named<T extends BundleDeployment>(
  typed: string,
  all: readonly T[],
  { namespace, preferred }: { namespace?: string; preferred?: string } = {},
): T | undefined {
  const fits = all.map((each) => fitOf(typed, each, namespace));
  const best = fits.reduce((a, b) => Math.min(a, b), Infinity);
  const equals = all.filter((_, index) => best < Infinity && fits[index] === best);
  const near = equals.filter((each) => preferred && isIn(preferred, each));
  const [found, ...others] = near.length > 0 ? near : equals;
  if (!found || others.length === 0) return found;
  const names = [found, ...others].map(({ metadata }) => metadata.name).sort(compareText);
  throw new Error(
    `${JSON.stringify(typed)} could be ${someOf(names, 5)}; give one of those names, or a namespace`,
  );
}

/** A slip in a namespace's name must not read as "nothing is failing". One that may not be read is taken to exist. */
export async function requireNamespace(transport: Transport, name: string | undefined): Promise<void> {
  if (name === undefined) return;
  await transport.json({ path: `/api/v1/namespaces/${encodeURIComponent(name)}` }).catch((error: unknown) => {
    if (hasCode(error, 404)) throw new Error(`there is no namespace ${name}`);
  });
}
