import { existsSync } from 'node:fs';
import { mkdir, readlink, rm, symlink } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { scratchDirectory } from '../process.js';
import { executables } from './search.js';

/**
 * Installed programs. The entry is a link that is made only once its directory is complete, so an interrupted
 * install leaves nothing, and of two at once the first to finish wins. A rename would not do: conda's files may
 * name the place where they were installed.
 */
export class CacheEntry {
  readonly path: string;

  constructor(
    id: string,
    private readonly programs: readonly string[],
    { XDG_CACHE_HOME = '', HOME = homedir() }: NodeJS.ProcessEnv,
  ) {
    this.path = join(isAbsolute(XDG_CACHE_HOME) ? XDG_CACHE_HOME : join(HOME, '.cache'), 'bundle-health', id);
  }

  get bin(): string {
    return join(this.path, 'root', 'bin');
  }

  isComplete(): boolean {
    return this.absentFrom(this.bin).length === 0;
  }

  /** `install` must create `prefix`, with the programs in its `bin`. */
  async fill(install: (prefix: string) => Promise<void>): Promise<void> {
    await mkdir(dirname(this.path), { recursive: true });
    await this.dropIfDamaged();
    const scratch = await scratchDirectory(`${this.path}.`);
    try {
      await install(join(scratch.path, 'root'));
      const absent = this.absentFrom(join(scratch.path, 'root', 'bin'));
      if (absent.length > 0) throw new Error(`it did not provide ${absent.join(', ')}`);
      await symlink(basename(scratch.path), this.path);
      scratch.keep();
    } catch (error) {
      await scratch.remove();
      if (!this.isComplete()) throw error;
    }
  }

  private absentFrom(bin: string): string[] {
    return this.programs.filter((name) => executables(name, [bin]).length === 0);
  }

  private async dropIfDamaged(): Promise<void> {
    const target = await readlink(this.path).catch(() => undefined);
    if ((!target && !existsSync(this.path)) || this.isComplete()) return;
    await rm(this.path, { recursive: true, force: true });
    // A link that someone made by hand may lead to files that are not ours.
    if (target === basename(target ?? '') && target.startsWith(`${basename(this.path)}.`)) {
      await rm(join(dirname(this.path), target), { recursive: true, force: true });
    }
  }
}
