// Where an installer applies what git holds, any other way back would be undone by its next sync.

import { revisionName } from '../../api/bundle.js';
import { recordsAt, stringAt } from '../../api/json.js';
import { describeRef, queryOf, type KubeObject } from '../../api/object.js';
import type { BundleDeployment, BundleStatus } from '../../api/types.js';
import { argoApplication } from '../../members/argocd.js';
import { fluxKustomization } from '../../members/flux.js';
import { timeAt } from '../../rules/fields.js';
import { standingBetween, workedRevisions } from '../worked.js';
import { isRecent, manualEdit, needsWhatIsMissing, type Fault, type Undo } from './fault.js';
import { earlierTemplate, stuckPodCommands } from './workload.js';

/** A bare hash, or the end of Flux's `main@sha1:HASH`. A chart's version and an image's digest are no commits. */
function commitIn(revision: string | undefined): string | undefined {
  return /(?:^|sha1:|\/)([\da-f]{40})$/.exec(revision ?? '')?.[1];
}

function revert(
  bad: string | undefined,
  good: string | undefined,
  where: string,
  fault: Fault,
): Undo | undefined {
  if (!bad || bad === good) return undefined;
  const caveat = good ? '' : ' That is the commit in use; the fault may have come with an earlier one.';
  const followUp = stuckPodCommands(fault);
  // Without `-m 1` git refuses to revert a merge, and for any other commit it changes nothing.
  return {
    command: `git revert --no-edit -m 1 ${good ? `--first-parent ${good}..` : ''}${bad}`,
    followUp,
    note: `Revert in ${where}, and push.${caveat}${followUp.length > 0 ? ' Run the rest once it is applied.' : ''}`,
  };
}

/** Whether something that the installer applied is to blame. */
function isInstallersFault(fault: Fault): boolean {
  if (manualEdit(fault)) return false;
  if (earlierTemplate(fault)) return true;
  return fault.changes.length > 0 && !needsWhatIsMissing(fault.workload?.spec?.template, fault);
}

function argoUndo(app: KubeObject, fault: Fault): Undo | undefined {
  const syncs = recordsAt(app.status, 'history').map((entry) => ({
    commit: commitIn(stringAt(entry, 'revision')),
    at: timeAt(entry, 'deployedAt') ?? 0,
    startedAt: timeAt(entry, 'deployStartedAt') ?? timeAt(entry, 'deployedAt') ?? 0,
  }));
  const last = syncs.at(-1);
  if (last && !isRecent(last.at, fault) && fault.changes.length === 0) return undefined;
  const good = syncs.findLast(({ at }, index) => {
    const next = syncs[index + 1];
    return next && standingBetween(fault.health, at, next.startedAt) === 'worked';
  });
  const bad = last?.commit ?? commitIn(stringAt(app.status, 'sync', 'revision'));
  return revert(bad, good?.commit, `the repository of Application ${app.metadata.name}`, fault);
}

/** For an Argo CD Application or a Flux Kustomization. */
export function gitOpsUndo({ spec: { observe = {} } }: BundleDeployment, fault: Fault): Undo | undefined {
  const named = argoApplication.namedIn(observe) ?? fluxKustomization.namedIn(observe);
  if (!named) return undefined;
  const edit = manualEdit(fault);
  if (edit)
    return {
      obstacle: `${describeRef(edit.object)} was changed by ${edit.manager}, not in git. Undo that edit, or sync ${named.kind} ${named.name}.`,
    };
  if (!isInstallersFault(fault)) return undefined;
  const [owner] = fault.lookup.find(queryOf(named)) ?? [];
  if (!owner) return undefined;
  if (observe.argoApplication) return argoUndo(owner, fault);
  const revision = ['lastAttemptedRevision', 'lastAppliedRevision'].map((key) => stringAt(owner.status, key));
  return revert(
    commitIn(revision.find(Boolean)),
    undefined,
    `the repository of Kustomization ${named.name}`,
    fault,
  );
}

/** An upgrade can break an application before all of it has been applied. One that was refused earlier is not to blame. */
function isUpgradesFault({ install, inventory = [] }: BundleStatus, { finding, changes }: Fault): boolean {
  if (!install?.target) return false;
  const blamed = [finding, ...changes].flatMap(({ object }) => (object ? describeRef(object) : []));
  return !install.failure || inventory.some((entry) => entry.applied && blamed.includes(describeRef(entry)));
}

/** For what our own installer put in place. */
export function sourceUndo({ metadata, status = {} }: BundleDeployment, fault: Fault): Undo | undefined {
  const latest = status.install?.target ?? status.install?.active;
  if (!latest || latest.replaces || !isInstallersFault(fault)) return undefined;
  const bad = isUpgradesFault(status, fault) ? undefined : status.activeBundle;
  const good = workedRevisions(fault.health).find(({ revision }) => revision !== bad);
  // The source may have been changed back already.
  if (!good || good.revision === revisionName(metadata.name, latest)) return undefined;
  const { git } = latest.resolvedSource ?? {};
  const where = "the source's repository";
  return (
    revert(commitIn(git?.ref?.commit), commitIn(good.commit), where, fault) ?? {
      obstacle: `${status.install?.target ? 'The last upgrade is not complete. ' : ''}Change the source back to what it held as ${good.revision}.`,
    }
  );
}
