import type { IncomingMessage, RequestListener } from 'node:http';
import { isDeepStrictEqual } from 'node:util';
import type { Logger } from 'pino';
import { isOurs } from '../../api/bundle.js';
import { field, parseJson, recordsAt, stringAt } from '../../api/json.js';
import { LIMITS } from '../../api/names.js';
import { messageOf, printable } from '../../api/text.js';
import type { ProbeSpec } from '../../api/types.js';
import { compileProbe } from '../../probes/compile.js';
import { sendNotFound, sendText, targetOf } from '../http.js';

/** A review holds an object and its predecessor, each up to the API server's 3 MiB. */
const MAX_BODY_BYTES = 7 * 1024 * 1024;

const PROBES_AT = new Map([
  ['BundleDeployment', ['spec', 'health', 'probes']],
  ['ProbeSet', ['spec', 'probes']],
]);

/**
 * What is wrong with the probes that a request adds or changes. One that was stored while the webhook was down is
 * passed over, so that it cannot block an unrelated edit or the removal of a finalizer.
 */
export function problemsIn(object: unknown, oldObject: unknown): string[] {
  const path = PROBES_AT.get(stringAt(object, 'kind') ?? '');
  const provisionerClassName = stringAt(object, 'spec', 'provisionerClassName');
  if (!path || !isOurs({ provisionerClassName })) return [];
  const stored = recordsAt(oldObject, ...path).slice(0, LIMITS.probes);
  const probes = recordsAt(object, ...path).slice(0, LIMITS.probes);
  return probes.flatMap((probe, index) => {
    if (stored.some((old) => isDeepStrictEqual(old, probe))) return [];
    // The API server checks the schema before it calls a validating webhook.
    const spec = probe as ProbeSpec;
    const { error } = compileProbe(spec);
    return error ? [printable(`${path.join('.')}[${index}] (${spec.name}): ${error}`)] : [];
  });
}

/** `/validate`, which answers an AdmissionReview. */
export function admissionEndpoint(log: Logger): RequestListener {
  return (request, response) => {
    if (targetOf(request).path !== '/validate') return sendNotFound(response);
    review(request).then(
      (answer) => response.writeHead(200, { 'Content-Type': 'application/json' }).end(JSON.stringify(answer)),
      (error: unknown) => {
        log.warn({ error: messageOf(error) }, 'cannot answer an admission request');
        sendText(response, 400, `${messageOf(error)}\n`);
      },
    );
  };
}

async function review(incoming: IncomingMessage): Promise<object> {
  const request = field(await readJson(incoming), 'request');
  const uid = stringAt(request, 'uid');
  if (!uid) throw new Error('the body is not an AdmissionReview: it has no request.uid');
  const message = problemsIn(field(request, 'object'), field(request, 'oldObject')).join('; ');
  const verdict = message ? { allowed: false, status: { code: 400, message } } : { allowed: true };
  return { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', response: { uid, ...verdict } };
}

async function readJson(incoming: AsyncIterable<Buffer>): Promise<unknown> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of incoming) {
    size += chunk.length;
    if (size <= MAX_BODY_BYTES) chunks.push(chunk);
  }
  if (size > MAX_BODY_BYTES) throw new Error(`the body is over ${MAX_BODY_BYTES / 1024 / 1024} MiB`);
  const body = parseJson(Buffer.concat(chunks).toString());
  if (body === undefined) throw new Error('the body is not JSON');
  return body;
}
