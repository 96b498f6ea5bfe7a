import { CronExpressionParser } from 'cron-parser';
import { parseDuration } from '../../api/duration.js';

const ALIASES: Record<string, string> = { '@annually': '@yearly', '@midnight': '@daily' };

/**
 * When a CronJob's schedule fires for the second time after `since`. Undefined for a schedule that never does, or that
 * cannot be read. With no time zone Kubernetes uses the controller manager's own, which is nearly always UTC.
 */
export function secondRunAfter(since: number, schedule: string, timeZone = 'UTC'): number | undefined {
  const [, tz = timeZone, text = ''] = /^(?:(?:CRON_)?TZ=(\S+)\s+)?(.*)$/s.exec(schedule.trim()) ?? [];
  try {
    if (text.startsWith('@every ')) return since + 2 * parseDuration(text.slice('@every '.length).trim());
    const runs = CronExpressionParser.parse(ALIASES[text] ?? text, { currentDate: since, tz });
    return text ? runs.take(2)[1]?.getTime() : undefined;
  } catch {
    return undefined;
  }
}
