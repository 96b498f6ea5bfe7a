import { describeRef, type ObjectRef } from '../api/object.js';

const NAMED_IN_NOTE = 5;

/** Words `status.install.note`: each heading that has any objects, with the first few of them. */
export function noteOn(groups: Record<string, readonly ObjectRef[]>): string | undefined {
  const parts = Object.entries(groups).flatMap(([heading, refs]) => {
    const names = refs.map(describeRef).sort();
    const rest = names.length > NAMED_IN_NOTE ? ` and ${names.length - NAMED_IN_NOTE} more` : '';
    return names.length > 0 ? `${heading}: ${names.slice(0, NAMED_IN_NOTE).join(', ')}${rest}` : [];
  });
  return parts.join('; ') || undefined;
}
