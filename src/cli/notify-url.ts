import { Option } from 'commander';

export const NOTIFY_URL_VARIABLE = 'BUNDLE_HEALTH_NOTIFY_URL';

/** It has no parser, because Commander would print a value that a parser refuses, and this one is a secret. */
export function notifyUrlFlag(): Option {
  return new Option('--notify-url <url>', 'a webhook, such as Slack, to tell of outages and recoveries').env(
    NOTIFY_URL_VARIABLE,
  );
}

/** Undefined if none is given, as when the variable comes from an empty Secret. */
export function notifyUrlOf(text = ''): URL | undefined {
  if (!text.trim()) return undefined;
  if (/^\s*https?:\/\//i.test(text) && URL.canParse(text)) return new URL(text);
  throw new Error(`--notify-url (or ${NOTIFY_URL_VARIABLE}) is not an http or https URL`);
}
