import { API_VERSION } from '../../src/api/names.js';
import { describeRef } from '../../src/api/object.js';
import type { BundleDeployment } from '../../src/api/types.js';
import { BUNDLE } from '../support/admin.js';
import type { Rig } from './rig.js';
import type { World } from './world.js';

// What people are told. Each check gives the violations that it finds, as sentences.

const incidentsIn = (rig: Rig): Promise<any[]> =>
  rig.admin.list({ apiVersion: API_VERSION, kind: 'Incident' });

/** Each Broken object is in an open Incident, whose page has had no recovery. The page named its bundle, or blamed it for another. */
export async function lostPages(rig: Rig): Promise<string[]> {
  const [bundles, incidents] = await Promise.all([rig.admin.list(BUNDLE), incidentsIn(rig)]);
  return (bundles as BundleDeployment[]).flatMap(({ metadata: { name }, status }) =>
    (status?.health?.findings ?? []).flatMap(({ verdict, object, outage }) => {
      const open = incidents.find(
        ({ status: { state, record } }) =>
          state === 'Open' &&
          record.harms.some((harm: any) => harm.bundle === name && harm.object?.name === object?.name),
      );
      const told = rig.receiver.accepted.filter(({ incident }) => incident === open?.metadata.name);
      const isTold =
        told.some(
          ({ bundles: named, rootCause }) =>
            named.includes(name) ||
            (object &&
              rootCause &&
              describeRef(rootCause) === describeRef(object) &&
              named.some((other: string) => other !== name && open.status.bundles.includes(other))),
        ) &&
        told.every(({ state }) => state === 'broken') &&
        (!outage || told.some(({ severity }) => severity === 'critical'));
      return verdict !== 'Broken' || isTold ? [] : `nobody knows that ${object?.name} in ${name} is Broken`;
    }),
  );
}

/** The casualty has one Incident and no recovery, and no page names a bundle whose objects were never harmed. */
export async function falsePages(
  rig: Rig,
  { casualty, subjects, bystander }: World,
  from: number,
): Promise<string[]> {
  const unharmed = [
    ...subjects.filter(({ everHarmed }) => !everHarmed).map(({ bundleName }) => bundleName),
    ...(bystander.lapsed ? [] : [bystander.name]),
  ];
  const open = (await incidentsIn(rig)).filter(
    ({ status }) => status.state === 'Open' && status.bundles.includes(casualty.name),
  );
  return [
    ...(open.length === 1 ? [] : [`${casualty.name} has ${open.length} open Incidents`]),
    ...rig.receiver.accepted
      .slice(from)
      .filter(({ state, bundles }) =>
        bundles.some((name: string) => (state === 'broken' ? unharmed : [casualty.name]).includes(name)),
      )
      .map(({ text }) => `this was false: ${text}`),
  ];
}

/** With every bundle deleted, each Incident is resolved, and each page has had its recovery. */
export async function loosePages(rig: Rig): Promise<string[]> {
  return (await incidentsIn(rig)).flatMap(({ metadata: { name }, status }) => {
    const last = rig.receiver.accepted.findLast(({ incident }) => incident === name);
    return status.mergedInto || last?.state === 'recovered'
      ? []
      : `${name} is ${status.state}, and was last told as ${last?.state}`;
  });
}
