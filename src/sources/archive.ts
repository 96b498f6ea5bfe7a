import { pipeline } from 'node:stream/promises';
import { setImmediate } from 'node:timers/promises';
import { createGunzip } from 'node:zlib';
import type { ReadEntry } from 'tar';
import { stringAt } from '../api/json.js';
import { isManifestPath } from '../manifests/parse.js';
import type { Budget } from './budget.js';
import { cleanPath, showPath, type FileTree, type TreeEntry } from './tree.js';

export interface ArchiveRules {
  /** Which paths to record. The others are passed over, whatever they are. */
  keep(path: string): boolean;
  /** The tar stream, once decompressed. */
  streamBytes: Budget;
  keptBytes: Budget;
  entries: Budget;
}

const BLOCK_BYTES = 512;
const FILE_TYPES = ['File', 'OldFile', 'ContiguousFile'];
const NOT_TAR = 'the content is not a tar archive, or is damaged';

/** By their first bytes in hex, since names and media types are often wrong. */
const UNREADABLE_FORMATS = Object.entries({ zstd: '28b52ffd', zip: '504b0304', xz: 'fd377a58' });

/** The first four bytes in hex, and the stream from its start. */
async function peek(stream: AsyncIterable<Buffer>): Promise<[string, AsyncIterable<Buffer>]> {
  const rest = stream[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  while (head.length < 4) {
    const next = await rest.next();
    if (next.done) break;
    head = Buffer.concat([head, next.value]);
  }
  async function* whole(): AsyncGenerator<Buffer> {
    yield head;
    for (let next = await rest.next(); !next.done; next = await rest.next()) yield next.value;
  }
  return [head.toString('hex', 0, 4), whole()];
}

/** A buffer that fills as the entry streams by. */
function contentOf(entry: ReadEntry): Uint8Array {
  const content = Buffer.alloc(entry.size);
  let filled = 0;
  entry.on('data', (chunk) => (filled += chunk.copy(content, filled)));
  return content;
}

function treeEntryOf(path: string, entry: ReadEntry): TreeEntry {
  if (entry.type === 'Directory') return 'directory';
  if (entry.type === 'Link' || entry.type === 'SymbolicLink') return 'link';
  if (!isManifestPath(path)) return 'other';
  if (FILE_TYPES.includes(entry.type)) return contentOf(entry);
  throw new Error(`${showPath(path)} is not a regular file`);
}

async function readTar(stream: AsyncIterable<Buffer>, rules: ArchiveRules): Promise<FileTree> {
  const { Parser } = await import('tar');
  const tree: FileTree = new Map();
  const seen: { last?: ReadEntry; end?: true } = {};
  const record = (entry: ReadEntry): void => {
    seen.last = entry;
    rules.entries.spend(1);
    const path = cleanPath(entry.path);
    if (path && rules.keep(path)) {
      rules.keptBytes.spend(entry.size);
      tree.set(path, treeEntryOf(path, entry));
    }
    rules.streamBytes.require(entry.size);
    entry.resume();
  };
  const refuse = (): never => {
    throw new Error(NOT_TAR);
  };
  // Handlers run inside `write`, so what they throw ends the loop below.
  const parser = new Parser({ onReadEntry: record, onwarn: refuse })
    .on('ignoredEntry', record)
    .on('meta', () => rules.entries.spend(1))
    .on('eof', () => (seen.end = true));
  // A leading empty block means nothing to tar, and keeps it from unzipping an inner layer past our budget.
  parser.write(Buffer.alloc(BLOCK_BYTES));

  for await (const chunk of stream) {
    if (!seen.end) parser.write(chunk);
    rules.streamBytes.spend(chunk.length);
    await setImmediate();
  }
  if (!seen.end && seen.last?.remain !== 0) refuse();
  return tree;
}

/** Reads a tar archive, gzipped or plain, as it streams. The caller closes the stream. */
export async function readArchive(stream: AsyncIterable<Buffer>, rules: ArchiveRules): Promise<FileTree> {
  const [magic, whole] = await peek(stream);
  const [format] = UNREADABLE_FORMATS.find(([, start]) => start === magic) ?? [];
  if (format) throw new Error(`${format} is not supported; use a tar archive, gzipped or plain`);
  if (!magic.startsWith('1f8b')) return readTar(whole, rules);

  const gunzip = createGunzip({ chunkSize: 128 * 1024 });
  // A failure on either side destroys `gunzip`, and so reaches the reader.
  pipeline(whole, gunzip).catch(() => undefined);
  try {
    return await readTar(gunzip, rules);
  } catch (error) {
    throw stringAt(error, 'code')?.startsWith('Z_')
      ? new Error('the gzip data is damaged or cut short')
      : error;
  } finally {
    gunzip.destroy();
  }
}
