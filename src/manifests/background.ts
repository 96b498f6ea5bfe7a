import type { Manifest } from './objects.js';
import { parseManifests, type ManifestFile } from './parse.js';
import { inThread } from './thread.js';

/** Below this, parsing costs less than starting a thread. */
const SMALL_BYTES = 32 * 1024;

/** More than in any object that etcd can hold, and about what fits into a thread's heap. */
const MAX_TOKENS = 1_000_000;

/** `parseManifests` that keeps the event loop free for verdicts and for renewing the leader's Lease. */
export async function parseManifestsInBackground(
  files: readonly ManifestFile[],
  signal: AbortSignal,
  maxObjects = Infinity,
): Promise<Manifest[]> {
  signal.throwIfAborted();
  const limits = { maxObjects, maxTokens: MAX_TOKENS };
  const bytes = files.reduce((sum, { content }) => sum + content.length, 0);
  if (bytes <= SMALL_BYTES) return parseManifests(files, limits);
  return inThread('manifests/parse-thread.js', [files, limits], signal);
}
