import type { OutgoingHttpHeaders } from 'node:http';
import { field, isRecord, stringAt } from '../../api/json.js';

export interface ImpersonationFlags {
  as?: string;
  asGroup?: string[];
  asUid?: string;
}

const stringsIn = (value: unknown): string[] => (Array.isArray(value) ? value.map(String) : []);

/** Node sends each character of a header as one byte, and the API server reads the bytes as UTF-8. */
const headerValue = (text: string): string => Buffer.from(text).toString('latin1');

/** A key such as "example.com/team" holds characters that a header's name cannot, so the API server unescapes it. */
const headerName = (key: string): string =>
  `Impersonate-Extra-${encodeURIComponent(key).replaceAll('(', '%28').replaceAll(')', '%29')}`;

/** As for kubectl, each flag replaces the kubeconfig's field of the same name, and leaves the others in force. */
export function impersonationHeaders(rawUser: unknown, flags: ImpersonationFlags): OutgoingHttpHeaders {
  const user = flags.as || stringAt(rawUser, 'as');
  const uid = flags.asUid || stringAt(rawUser, 'as-uid');
  const groups = flags.asGroup?.length ? flags.asGroup : stringsIn(field(rawUser, 'as-groups'));
  const extra = field(rawUser, 'as-user-extra');

  const headers: OutgoingHttpHeaders = {};
  if (uid) headers['Impersonate-Uid'] = headerValue(uid);
  if (groups.length > 0) headers['Impersonate-Group'] = groups.map(headerValue);
  for (const [key, values] of Object.entries(isRecord(extra) ? extra : {})) {
    headers[headerName(key)] = stringsIn(values).map(headerValue);
  }
  if (user) return { 'Impersonate-User': headerValue(user), ...headers };
  if (Object.keys(headers).length === 0) return {};
  throw new Error('cannot impersonate a group, a UID or extra fields without a user: pass --as');
}

/** A request that impersonates a user of its own must gain none of the groups, UID or extra fields of the login's. */
export function mergeHeaders(login: OutgoingHttpHeaders, own: OutgoingHttpHeaders): OutgoingHttpHeaders {
  const impersonates = Object.keys(own).some((name) => /^impersonate-user$/i.test(name));
  const inherited = Object.entries(login).filter(([name]) => !(impersonates && /^impersonate-/i.test(name)));
  return { ...Object.fromEntries(inherited), ...own };
}
