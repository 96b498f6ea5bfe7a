import { isOurs } from '../../api/bundle.js';
import { BUNDLE_DEPLOYMENTS } from '../../api/names.js';
import type { KubeObject } from '../../api/object.js';
import type { BundleDeployment } from '../../api/types.js';
import { worstOf, type Verdict } from '../../api/verdict.js';
import { hasCode, ignoreNotFound } from '../../kube/errors.js';
import { list, type Collection } from '../../kube/list.js';
import { pathOf } from '../../kube/resource.js';
import type { Transport } from '../../kube/transport.js';
import type { WatchEvent } from '../../kube/watch.js';
import type { Screen } from '../terminal.js';
import { commandsFor, type ClusterFlags } from '../../report/commands.js';
import { explanationOf, outcomeOf } from '../../report/explanation.js';
import { fleetOf, summaryOf, type Summary } from '../../report/fleet.js';
import { renderBundle, renderFleet } from './render.js';
import { unknownNameMessage } from './suggest.js';

export interface Page {
  outcome: Verdict;
  json: object;
  text(screen: Screen): string;
}

/** What is being explained: one bundle, or all. */
export interface Subject {
  collection: Collection;
  /** Reads the present state. Returns the resourceVersion to watch from. */
  read(signal?: AbortSignal): Promise<string>;
  absorb(event: WatchEvent): void;
  /** Throws when the bundle has been deleted. */
  report(warnings: string[]): Page;
}

/** Visits the BundleDeployments of a collection. A 404 on a list means that the kind itself is missing. */
async function listBundles(...args: Parameters<typeof list>): Promise<string> {
  const version = await list(...args).catch(ignoreNotFound);
  if (version !== undefined) return version;
  throw new Error('this cluster has no BundleDeployment kind; "bundle-health crds" prints its definition');
}

/** With a plain GET, which is the least right that a reader can have. */
export async function getBundle(transport: Transport, name: string): Promise<BundleDeployment> {
  // Anything else could not be a name, and might not be one segment of a path.
  const found =
    /^[a-z0-9][a-z0-9.-]*$/.test(name) &&
    (await transport
      .json<BundleDeployment>({ path: pathOf(BUNDLE_DEPLOYMENTS, { name }) })
      .catch(ignoreNotFound));
  if (found) return found;
  const names: string[] = [];
  const collection = { resource: BUNDLE_DEPLOYMENTS, metadataOnly: true };
  await listBundles(transport, collection, ({ metadata }) => names.push(metadata.name)).catch(
    (error: unknown) => {
      if (!hasCode(error, 403)) throw error;
    },
  );
  throw new Error(unknownNameMessage(name, names));
}

export function oneBundle(transport: Transport, first: BundleDeployment, cluster: ClusterFlags): Subject {
  const { name } = first.metadata;
  const collection = { resource: BUNDLE_DEPLOYMENTS, fieldSelector: `metadata.name=${name}` };
  let bundle: KubeObject | undefined = first;
  return {
    collection,
    async read(signal) {
      let found: KubeObject | undefined;
      const version = await listBundles(transport, collection, (object) => (found = object), signal);
      bundle = found;
      return version;
    },
    absorb({ type, object }) {
      bundle = type === 'DELETED' ? undefined : object;
    },
    report(warnings) {
      if (!bundle) throw new Error(`BundleDeployment ${name} was deleted`);
      const explanation = explanationOf(bundle as BundleDeployment);
      explanation.warnings.unshift(...warnings);
      return {
        outcome: outcomeOf(explanation),
        json: { ...explanation, commands: commandsFor(explanation, cluster) },
        text: (screen) => renderBundle(explanation, cluster, screen),
      };
    },
  };
}

/** Holds one line of each bundle, so a large fleet takes little memory. Other provisioners' are left out. */
export function allBundles(transport: Transport, cluster: ClusterFlags): Subject {
  const collection = { resource: BUNDLE_DEPLOYMENTS };
  let summaries = new Map<string, Summary>();
  const store = (into: typeof summaries, object: KubeObject, deleted = false): void => {
    const bundle = object as BundleDeployment;
    if (deleted || !isOurs(bundle.spec)) into.delete(bundle.metadata.name);
    else into.set(bundle.metadata.name, summaryOf(explanationOf(bundle)));
  };
  return {
    collection,
    async read(signal) {
      const fresh = new Map<string, Summary>();
      const version = await listBundles(transport, collection, (object) => store(fresh, object), signal);
      summaries = fresh;
      return version;
    },
    absorb: ({ type, object }) => store(summaries, object, type === 'DELETED'),
    report(warnings) {
      const fleet = { ...fleetOf([...summaries.values()]), warnings };
      return {
        outcome: worstOf(fleet.bundles.map(outcomeOf)),
        json: fleet,
        text: (screen) => renderFleet(fleet, cluster, screen),
      };
    },
  };
}
