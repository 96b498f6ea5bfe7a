import { CronExpressionParser } from 'cron-parser';
import { LRUCache } from 'lru-cache';
import { parseDuration } from '../../api/duration.js';

const ALIASES: Record<string, string> = { '@annually': '@yearly', '@midnight': '@daily' };
/** The parser takes about a millisecond, which is more than all the other rules of a bundle. */
const answers = new LRUCache<string, number>({ max: 1000 });

/**
 * When a CronJob's schedule fires for the second time after `since`. Undefined for a schedule that never does, or that
 * cannot be read. With no time zone Kubernetes uses the controller manager's own, which is nearly always UTC.
 */
export function secondRunAfter(since: number, schedule: string, timeZone = 'UTC'): number | undefined {
  const [, tz = timeZone, text = ''] = /^(?:(?:CRON_)?TZ=(\S+)\s+)?(.*)$/s.exec(schedule.trim()) ?? [];
  try {
    if (text.startsWith('@every ')) return since + 2 * parseDuration(text.slice('@every '.length).trim());
    // Kubernetes' schedules have no seconds, so CronJobs that last ran in the same minute share an answer.
    const currentDate = since - (since % 60_000);
    const key = `${currentDate} ${tz} ${text}`;
    if (text && !answers.has(key)) {
      const runs = CronExpressionParser.parse(ALIASES[text] ?? text, { currentDate, tz });
      answers.set(key, runs.take(2)[1]?.getTime());
    }
    return answers.get(key);
  } catch {
    return undefined;
  }
}
