import type { Source } from '../api/types.js';
import { rejectDuplicates } from '../manifests/parse.js';
import { unpackInline } from './inline.js';
import type { SourceContext, Unpacked } from './source.js';

export type { SourceContext, Unpacked } from './source.js';

export async function unpack(source: Source, context: SourceContext): Promise<Unpacked> {
  context.signal.throwIfAborted();
  if (!source.inline) throw new Error(`cannot read a source of type ${source.type}`);
  const unpacked = unpackInline(source.inline);
  if (unpacked.manifests.length === 0) throw new Error('the bundle is empty: it holds no objects');
  rejectDuplicates(unpacked.manifests);
  return unpacked;
}
