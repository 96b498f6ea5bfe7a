import { useEffect, useState } from 'preact/hooks';
import { HEARTBEAT_MS, type Detail, type Overview, type Update } from '../protocol.js';

export interface Feed {
  link: 'connecting' | 'open' | 'lost' | 'refused';
  overview?: Overview;
  /** The answer for the bundle named `detailFor`. */
  detail?: Detail | null;
  detailFor?: string;
}

const TOKEN = 'token';
const SILENCE_MS = 5 * HEARTBEAT_MS;
const RETRY_MS = 1000;
const HIDDEN_POLL_MS = 5000;

/** Moves the token out of the address, which can then be shared, into storage that only this origin can read. */
export function keepToken(): void {
  const url = new URL(location.href);
  const token = url.searchParams.get(TOKEN);
  if (!token) return;
  localStorage.setItem(TOKEN, token);
  url.searchParams.delete(TOKEN);
  history.replaceState(null, '', url);
}

/** Reads one stream, and resolves to why it ended. */
async function listen(
  bundle: string | undefined,
  onUpdate: (update: Update) => void,
  signal: AbortSignal,
): Promise<'refused' | 'lost' | 'hidden'> {
  const attempt = new AbortController();
  let watchdog = setTimeout(() => attempt.abort(), SILENCE_MS);
  try {
    const response = await fetch(`/updates?${new URLSearchParams(bundle ? { bundle } : {})}`, {
      headers: { Authorization: `Bearer ${localStorage.getItem(TOKEN)}` },
      signal: AbortSignal.any([signal, attempt.signal]),
    });
    if (response.status === 401) return 'refused';
    if (!response.ok || !response.body) return 'lost';
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = ''; ;) {
      const { done, value } = await reader.read();
      if (done) return 'lost';
      clearTimeout(watchdog);
      watchdog = setTimeout(() => attempt.abort(), SILENCE_MS);
      const lines = (rest + value).split('\n');
      rest = lines.pop() ?? '';
      const updates = lines.map((line) => JSON.parse(line) as Update);
      updates.forEach(onUpdate);
      // A browser allows an origin six connections, so a tab that is not looked at gives its own back.
      if (document.hidden && updates.some((update) => !bundle || !update.overview || 'detail' in update))
        return 'hidden';
    }
  } catch {
    return 'lost';
  } finally {
    clearTimeout(watchdog);
    attempt.abort();
  }
}

/** Ends early when the tab is shown or hidden. */
function pause(milliseconds: number): Promise<void> {
  return new Promise((resolve) => {
    const signal = AbortSignal.timeout(milliseconds);
    signal.addEventListener('abort', () => resolve());
    document.addEventListener('visibilitychange', () => resolve(), { signal });
  });
}

/** The overview and one bundle's detail, kept current through every loss of the connection. */
export function useFeed(bundle: string | undefined): Feed {
  const [feed, setFeed] = useState<Feed>({ link: 'connecting' });
  useEffect(() => {
    const life = new AbortController();
    const onUpdate = (update: Update): void =>
      setFeed((old) =>
        old.link === 'open' && Object.keys(update).length === 0
          ? old
          : { ...old, ...update, link: 'open', ...('detail' in update && { detailFor: bundle }) },
      );
    const follow = async (): Promise<void> => {
      while (!life.signal.aborted) {
        const end = await listen(bundle, onUpdate, life.signal);
        if (end !== 'hidden' && !life.signal.aborted) setFeed((old) => ({ ...old, link: end }));
        await pause(document.hidden ? HIDDEN_POLL_MS : RETRY_MS);
      }
    };
    void follow();
    return () => life.abort();
  }, [bundle]);
  return feed;
}
