import { pino, type DestinationStream, type Logger } from 'pino';

/** Nothing logs these on purpose. They are censored in case an object or a request is ever logged whole. */
const SENSITIVE = [
  'data',
  'stringData',
  'annotations',
  'password',
  'token',
  'key',
  'authorization',
  'Authorization',
];

/** One JSON object a line, on standard output unless told otherwise. Unbuffered, so that an exit loses or reorders none. */
export function createLogger(
  level: string,
  destination: DestinationStream = pino.destination({ sync: true }),
): Logger {
  return pino(
    {
      level,
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      redact: SENSITIVE.flatMap((name) => [name, `*.${name}`, `*.*.${name}`]),
    },
    destination,
  );
}
