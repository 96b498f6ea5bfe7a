import { gzipSync } from 'node:zlib';
import { Header, type HeaderData } from 'tar';

/** A file's content, or the header of anything else. */
export type Entries = Record<string, string | Buffer | HeaderData>;

export const symlink = (linkpath: string): HeaderData => ({ type: 'SymbolicLink', linkpath });

export function tarEntry(path: string, entry: Entries[string]): Buffer {
  const isFile = typeof entry === 'string' || Buffer.isBuffer(entry);
  const body = Buffer.from(isFile ? entry : '');
  const header = Buffer.alloc(512);
  new Header({ path, type: 'File', mode: 0o644, size: body.length, ...(!isFile && entry) }).encode(header);
  return Buffer.concat([header, body, Buffer.alloc(-body.length & 511)]);
}

/** Writes paths exactly as given, which no real archiver would. */
export function tar(entries: Entries): Buffer {
  const blocks = Object.entries(entries).map(([path, entry]) => tarEntry(path, entry));
  return Buffer.concat([...blocks, Buffer.alloc(1024)]);
}

export const tgz = (entries: Entries) => gzipSync(tar(entries));

/** A gzip stream that goes on with this many MiB of zeros, made without holding them. */
export function followedByZeros(start: Buffer, mebibytes: number): Buffer {
  return Buffer.concat([gzipSync(start), ...Array(mebibytes).fill(gzipSync(Buffer.alloc(2 ** 20)))]);
}

export function configMapYaml(name: string, value = 'v'): string {
  return `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\ndata:\n  key: ${value}\n`;
}

/** A bundle of one ConfigMap. */
export const bundleOf = (name: string) => ({ [`manifests/${name}.yaml`]: configMapYaml(name) });
