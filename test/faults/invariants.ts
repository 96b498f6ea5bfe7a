import { isDeepStrictEqual } from 'node:util';
import { conditionOf } from '../../src/api/bundle.js';
import { DEFAULT_NAMESPACE } from '../../src/api/names.js';
import type { KubeObject } from '../../src/api/object.js';
import type { BundleDeployment } from '../../src/api/types.js';
import { pause } from '../../src/kube/backoff.js';
import { BUNDLE, type Admin } from '../support/admin.js';
import { ownerUids } from '../support/installing.js';
import type { Rig } from './rig.js';
import { ROTATED, VERSION, type Part, type Subject } from './subject.js';
import type { World } from './world.js';

// Each check gives the violations that it finds, as sentences.

const CONFIG_MAP = { apiVersion: 'v1', kind: 'ConfigMap' };

/** Shorter than any watch lasts, so that the routine end of a watch cannot be what puts things right. */
const PATIENCE_MS = 45_000;

/** Waits until a check finds nothing, and throws what it last found if that never happens. */
export async function eventually(check: () => Promise<string[]>): Promise<void> {
  for (const deadline = Date.now() + PATIENCE_MS; ; await pause(600)) {
    const violations = await check();
    if (violations.length === 0) return;
    if (Date.now() > deadline) throw new Error(violations.join('\n'));
  }
}

function compare(what: string, actual: unknown, expected: unknown): string[] {
  if (isDeepStrictEqual(actual, expected)) return [];
  return [`${what} is ${JSON.stringify(actual)}, not ${JSON.stringify(expected)}`];
}

/** Every status, metric and installed object is as the test's own record says it should be. */
export async function untruths(rig: Rig, world: World): Promise<string[]> {
  const bundles = (await rig.admin.list(BUNDLE)) as BundleDeployment[];
  const named = (name: string) => bundles.find(({ metadata }) => metadata.name === name);
  const wrong = [
    ...world.subjects.flatMap((subject) =>
      subject.life ? wrongStatus(subject, named(subject.bundleName)) : [],
    ),
    ...compare("the bystander's verdict", named(world.bystander.name)?.status?.health?.state, 'Healthy'),
  ];
  if (wrong.length > 0) return wrong;

  await world.collectGarbage();
  const [objects, stored, metrics] = await Promise.all([
    world.objects(),
    world.storedContent(),
    rig.metrics(),
  ]);
  const series = bundles.map(({ metadata: { name }, status }) => {
    const { status: value, reason } = conditionOf(status, 'Healthy') ?? {};
    return `bundle_health_condition{name="${name}",type="Healthy",status="${value}",reason="${reason}"} 1`;
  });
  const versions = bundles.flatMap(({ status }) => (status?.install ? status.activeBundle : []));
  return [
    ...world.subjects.flatMap((subject) => {
      const own = objects.filter((object) => world.subjectOf(object) === subject);
      return wrongObjects(subject, own);
    }),
    ...compare(
      'the stored content',
      stored.map(({ metadata }) => metadata.name.split('.').slice(1, 3).join('-')).sort(),
      versions.sort((a = '', b = '') => (a < b ? -1 : 1)),
    ),
    ...compare(
      'the Healthy series',
      metrics.filter((line) => line.includes('type="Healthy"')).sort(),
      series.sort(),
    ),
  ];
}

/** What keeps one bundle's status and objects from being as they should be. */
export async function unsettled(admin: Admin, world: World, subject: Subject): Promise<string[]> {
  await world.collectGarbage();
  const bundle = (await admin.get(subject.manifest())) as BundleDeployment | undefined;
  const own = (await world.objects()).filter((object) => world.subjectOf(object) === subject);
  return [...wrongStatus(subject, bundle), ...wrongObjects(subject, own)];
}

function wrongStatus(subject: Subject, bundle: BundleDeployment | undefined): string[] {
  const { parts, missing, down, life, style } = subject;
  const { status, metadata } = bundle ?? {};
  const members = parts.filter((part) => style !== 'selector' || !missing.has(part));
  const failing = members.filter((part) => missing.has(part) || (part === 'web' && down));
  // What was missing before this bundle was first seen Healthy may never have been seen, and then it is awaited.
  const mayBeAwaited = life?.witnessed.size === 0 && failing.every((part) => missing.has(part));
  const failure = mayBeAwaited && status?.health?.state === 'Progressing' ? 'Progressing' : 'Broken';
  const verdict = failing.length > 0 ? failure : 'Healthy';
  const names = (some: Part[]) => some.map((part) => `${subject.name}-${part}`).sort();
  const { rootCause, history = [], lastHealthy } = status?.health ?? {};
  // Where nothing that is observed has ever been found, the install is still to come.
  const awaited = style === 'objects' && failing.length === members.length && !lastHealthy;
  const installed = awaited ? 'Installing' : 'InstallationSucceeded';
  const wasHealthy = verdict === 'Healthy' || life?.witnessed.size !== 0;
  // The pod that cannot be scheduled is a deeper cause than a deletion.
  const cause = down && !missing.has('web') ? 'Unschedulable' : 'Deleted';
  const expected = {
    verdict,
    installed: verdict === 'Broken' ? 'InstallationBroken' : installed,
    namespace: subject.namespace,
    rootCause: { Healthy: undefined, Progressing: 'NotReady', Broken: cause }[verdict],
    lastHealthy: wasHealthy || lastHealthy !== undefined,
    lastInHistory: verdict,
    generation: metadata?.generation,
    passing: `${members.length - failing.length}/${members.length}`,
    findings: names(failing),
    inventory: names(members),
    unfinished: undefined,
  };
  const actual = {
    verdict: status?.health?.state,
    installed: conditionOf(status, 'Installed')?.reason,
    namespace: status?.namespace,
    rootCause: rootCause?.reason,
    lastHealthy: lastHealthy !== undefined,
    lastInHistory: history.at(-1)?.state,
    generation: status?.observedGeneration,
    passing: status?.health?.objects,
    findings: (status?.health?.findings ?? []).map(({ object }) => object?.name ?? '').sort(),
    inventory: (status?.inventory ?? []).map(({ name, stage }) => name + (stage ?? '')).sort(),
    unfinished: status?.install?.target ?? status?.install?.failure,
  };
  const message = conditionOf(status, 'Healthy')?.message;
  return compare(`the status of ${subject.name} ("${message}")`, actual, expected);
}

/** Each object is of the right version, and is marked to go with the right BundleDeployment. */
function wrongObjects(subject: Subject, objects: KubeObject[]): string[] {
  if (!subject.installs) return [];
  const wanted = subject.life ? subject.parts : [];
  const actual = objects.flatMap((object) => {
    const owners = ownerUids(object);
    const part = subject.partOf(object);
    if (part === 'kept' && !wanted.includes(part) && owners.length === 0) return [];
    return `${part} v${object.metadata.annotations?.[VERSION]} of ${owners.join()}`;
  });
  const expected = wanted.map(
    (part) => `${part} v${subject.versions.length} of ${part === 'kept' ? '' : subject.life?.uid}`,
  );
  const edited: any = objects.find(({ metadata }) => metadata.uid === subject.life?.edited);
  return [
    ...compare(`what is installed for ${subject.name}`, actual.sort(), expected.sort()),
    ...(edited ? compare(`the restored password of ${subject.name}`, edited.data.password, ROTATED) : []),
  ];
}

/** No bundle was Broken before it had been harmed. Call it before each harm, and at the end. */
export function falseAlarms({ subjects, bystander, witness }: World): string[] {
  const unharmed = subjects.flatMap(({ name, lives }) =>
    lives.filter(({ harmed }) => !harmed).map(({ uid }) => ({ name, uid })),
  );
  return [...unharmed, ...(bystander.lapsed ? [] : [bystander])].flatMap(({ name, uid }) =>
    witness
      .verdictsOf(uid)
      .filter(({ state }) => state === 'Broken')
      .map(({ time, cause }) => `${name} was not harmed, yet was Broken at ${time}: ${cause}`),
  );
}

export function falseRecoveries({ casualty, witness }: World): string[] {
  const verdicts = witness.verdictsOf(casualty.life?.uid);
  return verdicts
    .slice(verdicts.findIndex(({ state }) => state === 'Broken') + 1)
    .map(
      ({ state, time, cause }) => `${casualty.name} never recovered, yet was ${state} at ${time}: ${cause}`,
    );
}

/** Every UID that is gone was deleted by the test, went with its bundle, or was dropped by a later version than its own. */
export async function wrongDeletions(world: World): Promise<string[]> {
  const seen = [...world.witness.objects.values()];
  const living = new Set((await world.objects()).map(({ metadata }) => metadata.uid));
  return seen.flatMap((object) => {
    const { uid, name, annotations } = object.metadata;
    const subject = world.subjectOf(object);
    const part = subject?.partOf(object);
    if (!subject || !part || living.has(uid) || world.deleted.has(uid)) return [];
    if (ownerUids(object).some((owner) => world.uninstalled.has(owner))) return [];
    if (part === 'widget' && world.widgets !== 'untouched') return [];
    const later = subject.versions.slice(Number(annotations?.[VERSION]));
    if (part !== 'kept' && later.some((parts) => !parts.includes(part))) return [];
    return `${object.kind} ${name} (${uid}) was wrongly deleted`;
  });
}

/** Those of its own kinds and its Lease, of what discovery looks for, and of what would define Argo CD's and Flux's kinds. */
const WATCHES_AT_REST = [
  ...['bundledeployments', 'leases', 'probesets', 'namespaces', 'secrets', 'configmaps'],
  ...[
    'deployments',
    'statefulsets',
    'daemonsets',
    'replicasets',
    'replicationcontrollers',
    'jobs',
    'cronjobs',
  ],
  ...['services', 'ingresses', 'persistentvolumeclaims', 'horizontalpodautoscalers'],
  ...['customresourcedefinitions', 'apiservices', 'widgets', 'pods'],
  // For the bundle `cluster`.
  ...['nodes', 'pods', 'leases', 'leases'],
].sort();

/** With every bundle but `cluster` deleted, the controller holds nothing of any, and no watch but those that it always has. */
export async function leaks(rig: Rig): Promise<string[]> {
  const metrics = await rig.metrics();
  const held = metrics.filter((line) =>
    /[{,]name="(?!cluster")|^bundle_health_(watch_objects\{kind="(Pod|Widget|Lease|Secret)"|queue_(timers|depth)).* [1-9]/.test(
      line,
    ),
  );
  const watches = rig.proxy.watches();
  const resources = watches.map(({ resource = '' }) => resource).sort();
  const details = [
    ...watches.map(({ path, query }) => `${path}?${query.toString()}`),
    ...metrics.filter((line) => line.startsWith('bundle_health_watches')),
  ];
  return [
    ...compare('the leader gauge', metrics.includes('bundle_health_leader 1'), true),
    ...compare('what /metrics still shows', held, []),
    ...compare('the list of open watches', resources, WATCHES_AT_REST).flatMap((said) => [said, ...details]),
    ...compare(
      'the records of what to uninstall',
      await rig.admin.list(CONFIG_MAP, DEFAULT_NAMESPACE, 'core.rukpak.io/uninstall-of'),
      [],
    ),
  ];
}
