import type { RequestListener } from 'node:http';
import type { Logger } from 'pino';
import { compareText, messageOf } from '../api/text.js';
import type { Check } from '../controllers/controller.js';
import { sendNotFound, sendText, targetOf } from './http.js';

type Checks = ReadonlyMap<string, Check>;
/** Runs one check of an endpoint. */
type Ask = (name: string) => string | undefined;
type Reply = [code: number, text: string];

/** `/livez`, `/readyz` and `/healthz`, with the same codes and bodies as kube-apiserver's. */
export function healthEndpoints(
  { liveness, readiness }: { liveness: Checks; readiness: Checks },
  log: Logger,
): RequestListener {
  const live = { checks: liveness, ask: asker(liveness, log.child({ probe: 'liveness' })) };
  const ready = { checks: readiness, ask: asker(readiness, log.child({ probe: 'readiness' })) };
  return (request, response) => {
    const { path, query } = targetOf(request);
    const [, endpoint, name] = /^\/(livez|readyz|healthz)(?:\/(.+))?$/.exec(path) ?? [];
    const { checks, ask } = endpoint === 'readyz' ? ready : live;
    if (!endpoint || (name && !checks.has(name))) return sendNotFound(response);
    sendText(response, ...(name ? answerOne(ask(name)) : answerAll(endpoint, checks.keys(), ask, query)));
  };
}

/** The summary withholds reasons, and a restart erases them, so a check that starts to fail is logged. */
function asker(checks: Checks, log: Logger): Ask {
  const failing = new Set<string>();
  return (name) => {
    let reason: string | undefined;
    try {
      reason = checks.get(name)?.();
    } catch (error) {
      reason = `the check threw: ${messageOf(error)}`;
    }
    if (reason === undefined) failing.delete(name);
    else if (!failing.has(name)) {
      failing.add(name);
      log.info({ check: name, reason }, 'a health check fails');
    }
    return reason;
  };
}

function answerOne(reason: string | undefined): Reply {
  return reason === undefined ? [200, 'ok'] : [500, `internal server error: ${reason}\n`];
}

function answerAll(endpoint: string, names: Iterable<string>, ask: Ask, query: URLSearchParams): Reply {
  const excluded = new Set(query.getAll('exclude'));
  const lines = [...names].map((name) => {
    if (excluded.delete(name)) return `[+]${name} excluded: ok`;
    return ask(name) === undefined ? `[+]${name} ok` : `[-]${name} failed: reason withheld`;
  });
  if (excluded.size > 0) {
    const unknown = [...excluded].sort(compareText).map((name) => JSON.stringify(name));
    lines.push(`warn: some health checks cannot be excluded: no matches for ${unknown.join(',')}`);
  }
  const report = `${lines.join('\n')}\n${endpoint} check`;
  if (lines.some((line) => line.startsWith('[-]'))) return [500, `${report} failed\n`];
  return [200, query.has('verbose') ? `${report} passed\n` : 'ok'];
}
