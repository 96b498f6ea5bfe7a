/**
 * Keeps two bundles from installing the same object at once: each would find it absent, and the later would take
 * it from the earlier. Only the leader installs, so a lock within the process is enough.
 */
export class ObjectLocks {
  private readonly held = new Map<string, Promise<unknown>>();

  /** Runs the action once none of the keys is held by another. */
  async withLocks<T>(keys: readonly string[], action: () => Promise<T>): Promise<T> {
    for (let busy = this.holderOf(keys); busy; busy = this.holderOf(keys)) await busy.catch(() => undefined);
    const done = action().finally(() => keys.forEach((key) => this.held.delete(key)));
    for (const key of keys) this.held.set(key, done);
    return done;
  }

  private holderOf(keys: readonly string[]): Promise<unknown> | undefined {
    return keys.map((key) => this.held.get(key)).find(Boolean);
  }
}
