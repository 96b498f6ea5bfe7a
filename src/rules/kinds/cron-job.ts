import type { V1CronJob } from '@kubernetes/client-node';
import { compareText } from '../../api/text.js';
import { isOwnedBy } from '../cause/ownership.js';
import { describeCondition } from '../conditions.js';
import { timeOf } from '../fields.js';
import { PASS, type Context, type Result } from '../result.js';
import { failureOfJob, hasSucceeded, jobRule, type Job } from './job.js';
import { otherCause, resultOf } from './results.js';
import type { Typed } from '../typed.js';

type CronJob = Typed<V1CronJob>;

function createdAt(job: Job): number {
  return timeOf(job.metadata.creationTimestamp) ?? 0;
}

/** Newest first. */
function runsSince(time: number, cronJob: CronJob, context: Context): Job[] {
  const { namespace } = cronJob.metadata;
  return (context.find<Job>({ group: 'batch', version: 'v1', kind: 'Job', namespace }) ?? [])
    .filter((job) => isOwnedBy(job, cronJob) && createdAt(job) >= time)
    .sort((a, b) => createdAt(b) - createdAt(a) || compareText(b.metadata.name, a.metadata.name));
}

/** The status says only when a run last started and last succeeded, so with a run in flight its Jobs decide. */
export function cronJobRule(cronJob: CronJob, context: Context): Result {
  const scheduled = timeOf(cronJob.status?.lastScheduleTime) ?? 0;
  const succeeded = timeOf(cronJob.status?.lastSuccessfulTime) ?? 0;
  if (cronJob.spec?.suspend === true || succeeded >= scheduled) return PASS;

  const runs = runsSince(succeeded, cronJob, context);
  const last = runs.find((job) => failureOfJob(job) ?? hasSucceeded(job));
  const failure = last && failureOfJob(last);
  const idle = !cronJob.status?.active?.length;
  if (failure || (idle && !last)) {
    const causes = failure && [otherCause(`its Job has ${describeCondition(failure)}`)];
    return { ...resultOf(cronJob, 'Impaired', 'its last run did not succeed'), causes };
  }

  const [newest] = runs;
  const run = newest && (newest.status?.ready ?? 0) === 0 ? jobRule(newest, context) : PASS;
  if (run.outcome !== 'Failed') return PASS;
  return { ...resultOf(cronJob, 'Impaired', 'its current run is failing'), causes: run.causes };
}
