import type { Source } from '../api/types.js';
import { memoryBudget } from '../manifests/memory.js';
import { rejectDuplicates } from '../manifests/objects.js';
import { unpackConfigMaps } from './config-maps.js';
import { unpackGit } from './git.js';
import { unpackHttp } from './http.js';
import { unpackImage } from './image.js';
import { unpackInline } from './inline.js';
import { rejectLargeIntegers } from './integers.js';
import type { SourceContext, SourceOf, UnpackContext, Unpacked } from './source.js';

type Unpacker<Type extends Source['type']> = (
  block: SourceOf<Type>,
  context: UnpackContext,
) => Unpacked | Promise<Unpacked>;

const UNPACKERS: { [Type in Source['type']]: Unpacker<Type> } = {
  inline: unpackInline,
  image: unpackImage,
  git: unpackGit,
  http: unpackHttp,
  configMaps: unpackConfigMaps,
};

const DEADLINE_MINUTES = 5;

async function unpackAs<Type extends Source['type']>(
  type: Type,
  block: SourceOf<Type> | undefined,
  context: SourceContext,
): Promise<Unpacked> {
  if (!block) throw new Error(`the source is of type ${type}, but has no ${type} block`);
  const deadline = new AbortController();
  const overdue = new Error(`timed out: it took longer than the limit of ${DEADLINE_MINUTES} minutes`);
  return memoryBudget.withClaim(AbortSignal.any([context.signal, deadline.signal]), async (memory) => {
    // Waiting for memory is not the source's fault, and does not count.
    const end = performance.now() + DEADLINE_MINUTES * 60_000;
    const timer = setInterval(() => {
      if (performance.now() - memory.waitedMs > end) deadline.abort(overdue);
    }, 1000);
    try {
      return await UNPACKERS[type](block, { ...context, memory });
    } catch (error) {
      context.signal.throwIfAborted();
      throw error;
    } finally {
      clearInterval(timer);
    }
  });
}

/**
 * Fetches a source and reads its objects. An error names the cause, holds no credential, and reads the same
 * on every try. Once the signal aborts, its reason is thrown instead.
 */
export async function unpack(source: Source, context: SourceContext): Promise<Unpacked> {
  context.signal.throwIfAborted();
  const unpacked = await unpackAs(source.type, source[source.type], context);
  if (unpacked.manifests.length === 0) throw new Error('the bundle is empty: it holds no objects');
  rejectDuplicates(unpacked.manifests);
  rejectLargeIntegers(unpacked.manifests);
  return unpacked;
}
