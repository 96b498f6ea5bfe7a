import type { RequestListener } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { constants, createGzip } from 'node:zlib';
import type { Logger } from 'pino';
import { prometheusContentType } from 'prom-client';
import { messageOf } from '../../api/text.js';
import { sendNotFound, targetOf } from '../http.js';

/** `/metrics`, streamed at the pace of the scraper. */
export function metricsEndpoint(render: () => AsyncIterable<string>, log: Logger): RequestListener {
  return (request, response) => {
    if (targetOf(request).path !== '/metrics') return sendNotFound(response);
    const gzip = /\bgzip\b(?!;\s*q=0(?![.\d]*[1-9]))/.test(String(request.headers['accept-encoding']));
    response.writeHead(200, {
      'Content-Type': prometheusContentType,
      ...(gzip && { 'Content-Encoding': 'gzip' }),
    });
    const sent = gzip
      ? pipeline(render(), createGzip({ level: constants.Z_BEST_SPEED }), response)
      : pipeline(render(), response);
    sent.catch((error: unknown) => log.warn({ error: messageOf(error) }, 'a scrape was cut short'));
  };
}
