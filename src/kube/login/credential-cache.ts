import { setMaxListeners } from 'node:events';
import type { Credentials, Login } from '../transport.js';

const TTL_MS = 10_000;

interface Entry {
  credentials: Promise<Credentials>;
  /** Absent while they are awaited, and if they could not be had. */
  value?: Credentials;
  staleAt: number;
}

/** Spares each request the reading of files. A failure is kept too, so a broken plugin is not run for every request. */
export class CredentialCache {
  private entry?: Entry;

  constructor(private readonly login: Login) {}

  /** The signal ends only this caller's wait, since others may be waiting for the same plugin. */
  async get(signal?: AbortSignal): Promise<Credentials> {
    signal?.throwIfAborted();
    const { credentials, value } = this.current() ?? this.refresh();
    if (value || !signal) return credentials;
    return new Promise((resolve, reject) => {
      const abort = (): void => reject(signal.reason);
      setMaxListeners(0, signal);
      signal.addEventListener('abort', abort);
      void credentials.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
    });
  }

  /** For credentials that were answered with a 401. */
  invalidate(rejected: Credentials): void {
    this.login.onUnauthorized?.(rejected);
    if (this.entry?.value) this.entry = undefined;
  }

  private current(): Entry | undefined {
    const { entry } = this;
    const expired = Date.now() >= (entry?.value?.expiresAt ?? Infinity);
    return entry && !expired && performance.now() < entry.staleAt ? entry : undefined;
  }

  private refresh(): Entry {
    const entry: Entry = {
      staleAt: Infinity,
      credentials: this.login
        .credentials()
        .then((value) => (entry.value = value))
        .finally(() => (entry.staleAt = performance.now() + TTL_MS)),
    };
    return (this.entry = entry);
  }
}
