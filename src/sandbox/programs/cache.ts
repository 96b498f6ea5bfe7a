import { existsSync } from 'node:fs';
import { mkdir, readlink, rm, symlink } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { stringAt } from '../../api/json.js';
import { scratchDirectory } from '../process.js';

export function cacheDirectory({ XDG_CACHE_HOME = '', HOME = homedir() }: NodeJS.ProcessEnv): string {
  return join(isAbsolute(XDG_CACHE_HOME) ? XDG_CACHE_HOME : join(HOME, '.cache'), 'bundle-health');
}

/**
 * Fills a new directory and only then links `entry` to it, so an entry is either whole or absent, and of two
 * installs at once the first to finish wins. It is linked, not renamed, since conda's files may name their place.
 */
export async function fillCache(entry: string, fill: (directory: string) => Promise<void>): Promise<void> {
  await mkdir(dirname(entry), { recursive: true });
  const scratch = await scratchDirectory(`${entry}.`);
  try {
    await fill(scratch.path);
    const dangling = !existsSync(entry) && (await readlink(entry).catch(() => undefined));
    if (dangling) await rm(entry, { force: true });
    await symlink(basename(scratch.path), entry);
    scratch.keep();
  } catch (error) {
    await scratch.remove();
    if (stringAt(error, 'code') !== 'EEXIST' || !existsSync(entry)) throw error;
  }
}
