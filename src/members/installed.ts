import type { MemberSource } from './source.js';

/** What the installer has put in the inventory. */
export const installedSource: MemberSource = {
  list(_observe, members) {
    for (const entry of members.previous())
      members.add(entry, entry.stage ? undefined : members.findByName(entry));
  },
};
