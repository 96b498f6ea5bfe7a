import type { MemberSource } from './source.js';

/** Objects by name. */
export const objectsSource: MemberSource = {
  list({ objects = [] }, members) {
    for (const ref of objects) members.add(ref, members.findByName(ref));
  },
};
