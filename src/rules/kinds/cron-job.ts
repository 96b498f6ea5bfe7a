import { field, recordsAt } from '../../api/json.js';
import type { KubeObject } from '../../api/object.js';
import { compareText } from '../../api/text.js';
import { isOwnedBy } from '../cause/ownership.js';
import { describeCondition } from '../conditions.js';
import { countOf, timeAt } from '../fields.js';
import { PASS, type Context, type Result } from '../result.js';
import { failureOfJob, hasSucceeded, jobRule } from './job.js';
import { otherCause, resultOf } from './results.js';

function createdAt(job: KubeObject): number {
  return timeAt(job.metadata, 'creationTimestamp') ?? 0;
}

/** Newest first. */
function runsSince(time: number, cronJob: KubeObject, context: Context): KubeObject[] {
  const { namespace } = cronJob.metadata;
  return (context.find({ group: 'batch', version: 'v1', kind: 'Job', namespace }) ?? [])
    .filter((job) => isOwnedBy(job, cronJob) && createdAt(job) >= time)
    .sort((a, b) => createdAt(b) - createdAt(a) || compareText(b.metadata.name, a.metadata.name));
}

/** The status says only when a run last started and last succeeded, so with a run in flight its Jobs decide. */
export function cronJobRule(cronJob: KubeObject, context: Context): Result {
  const scheduled = timeAt(cronJob.status, 'lastScheduleTime') ?? 0;
  const succeeded = timeAt(cronJob.status, 'lastSuccessfulTime') ?? 0;
  if (field(cronJob.spec, 'suspend') === true || succeeded >= scheduled) return PASS;

  const runs = runsSince(succeeded, cronJob, context);
  const last = runs.find((job) => failureOfJob(job) ?? hasSucceeded(job));
  const failure = last && failureOfJob(last);
  const idle = recordsAt(cronJob.status, 'active').length === 0;
  if (failure || (idle && !last)) {
    const causes = failure && [otherCause(`its Job has ${describeCondition(failure)}`)];
    return { ...resultOf(cronJob, 'Impaired', 'its last run did not succeed'), causes };
  }

  const [newest] = runs;
  const run = newest && countOf(newest, 'ready') === 0 ? jobRule(newest, context) : PASS;
  if (run.outcome !== 'Failed') return PASS;
  return { ...resultOf(cronJob, 'Impaired', 'its current run is failing'), causes: run.causes };
}
