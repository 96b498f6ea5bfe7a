import { conditionOf, failureReason } from '../api/bundle.js';
import { LIMITS } from '../api/names.js';
import { printable, truncate } from '../api/text.js';
import type { BundleStatus, Condition, InstallRecord } from '../api/types.js';
import type { WordedReport } from './health.js';
import { timestampInSeconds } from '../health/time.js';

export type ConditionText = Pick<Condition, 'status' | 'reason' | 'message'>;

/** How far the installer has come with what the spec now asks for. */
export type Installation =
  | { phase: 'Observed' }
  | { phase: 'Underway' | 'Done'; record: InstallRecord; request: string }
  | {
      phase: 'Failed';
      record: InstallRecord;
      request: string;
      failure: NonNullable<InstallRecord['failure']>;
    };

export function installationOf(request: string | undefined, record: InstallRecord = {}): Installation {
  if (request === undefined) return { phase: 'Observed' };
  if (record.failure?.request === request)
    return { phase: 'Failed', record, request, failure: record.failure };
  return {
    phase: record.active?.request === request && !record.target ? 'Done' : 'Underway',
    record,
    request,
  };
}

function healthy(report: WordedReport | undefined): ConditionText {
  if (!report)
    return { status: 'Unknown', reason: 'NotInstalled', message: 'the bundle is not installed yet' };
  const { health, message, unknownReason = 'ObjectLookupFailure' } = report;
  if (health.state === 'Broken') return { status: 'False', reason: 'Unhealthy', message };
  if (health.state === 'Unknown') return { status: 'Unknown', reason: unknownReason, message };
  return { status: health.state === 'Progressing' ? 'Unknown' : 'True', reason: health.state, message };
}

function installProgress(installation: Installation): ConditionText {
  const succeeded = { status: 'True', reason: 'InstallationSucceeded' } as const;
  if (installation.phase === 'Observed')
    return { ...succeeded, message: 'observing objects installed by others' };
  const { active, note } = installation.record;
  if (installation.phase === 'Failed') {
    const reason = failureReason(installation.record);
    return { status: 'False', reason, message: installation.failure.message };
  }
  if (installation.phase === 'Done')
    return { ...succeeded, message: `the bundle is installed${note ? `; ${note}` : ''}` };
  return {
    status: 'Unknown',
    reason: active ? 'Upgrading' : 'Installing',
    message: 'fetching and applying the bundle',
  };
}

/** What is known of an install that someone else makes, if it is anything but done. */
function observedProgress(report: WordedReport | undefined): ConditionText | undefined {
  if (report?.upgradeFailure)
    return { status: 'False', reason: 'UpgradeFailed', message: report.upgradeFailure };
  return report?.awaited ? { status: 'Unknown', reason: 'Installing', message: report.message } : undefined;
}

function installed(
  installation: Installation,
  report: WordedReport | undefined,
  last?: Condition,
): ConditionText {
  const progress =
    (installation.phase === 'Observed' && observedProgress(report)) || installProgress(installation);
  // Unknown neither raises nor clears an alarm.
  if (report?.health.state === 'Unknown' && last?.reason === 'InstallationBroken') return last;
  if (report?.health.state !== 'Broken') return progress;
  const failure = progress.status === 'False' ? `; ${progress.reason}: ${progress.message}` : '';
  return { status: 'False', reason: 'InstallationBroken', message: report.message + failure };
}

function hasValidBundle(installation: Installation): ConditionText | undefined {
  if (installation.phase === 'Observed') return undefined;
  if (installation.phase === 'Failed' && installation.failure.step === 'Unpack') {
    return { status: 'False', reason: 'UnpackFailed', message: installation.failure.message };
  }
  const { active, target } = installation.record;
  return [active?.request, target?.request].includes(installation.request)
    ? { status: 'True', reason: 'UnpackSuccessful', message: 'the source was unpacked' }
    : { status: 'Unknown', reason: 'UnpackPending', message: 'the source has not been unpacked yet' };
}

/** Our conditions by type. One that maps to undefined must be absent. */
export function conditionsFor(
  installation: Installation,
  report: WordedReport | undefined,
  previous: BundleStatus,
): Record<string, ConditionText | undefined> {
  const Installed = installed(installation, report, conditionOf(previous, 'Installed'));
  const Healthy = healthy(report);
  return {
    HasValidBundle: hasValidBundle(installation),
    Installed,
    Healthy,
    Ready: Installed.status === 'True' ? Healthy : Installed,
    Stalled: Installed.status === 'False' ? { ...Installed, status: 'True' } : undefined,
  };
}

/** Follows `metav1.Condition`, and keeps the conditions of other writers. */
export function mergeConditions(
  previous: readonly Condition[] | undefined,
  wanted: Record<string, ConditionText | undefined>,
  observedGeneration: number,
  now: number,
): Condition[] {
  const ours = Object.entries(wanted).flatMap(([type, text]): Condition[] => {
    if (!text) return [];
    const { status, reason } = text;
    const last = previous?.find((condition) => condition.type === type);
    const lastTransitionTime = last?.status === status ? last.lastTransitionTime : timestampInSeconds(now);
    const message = truncate(printable(text.message), LIMITS.messageBytes);
    return [{ type, status, reason, message, lastTransitionTime, observedGeneration }];
  });
  return [...ours, ...(previous ?? []).filter(({ type }) => !Object.hasOwn(wanted, type))];
}
