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

/** One zstd frame, which Node 20 cannot make. Only blocks of zeros are compressed. */
export function zstd(content: Buffer): Buffer {
  const blockBytes = 128 * 1024;
  const parts: Buffer[] = [Buffer.from('28b52ffd0038', 'hex')];
  for (let at = 0; at < content.length; at += blockBytes) {
    const block = content.subarray(at, at + blockBytes);
    const isRun = block.equals(Buffer.alloc(block.length));
    const header = Buffer.alloc(3);
    header.writeUIntLE(
      block.length * 8 + Number(isRun) * 2 + Number(at + blockBytes >= content.length),
      0,
      3,
    );
    parts.push(header, isRun ? block.subarray(0, 1) : block);
  }
  return Buffer.concat(parts);
}

/** `tar(bundleOf('a'))` as the zstd program compresses it. */
export const REAL_ZSTD = Buffer.from(
  'KLUv/QRoxQMAgsYVGIBNG2AtX2zww8+jFrIBSK7HCLiUi/GQAZiUctVOXrnZm2ry35e/Zhk9aRbTIER5actJgVJu0HJSKyu67qL05yZcVEI4Dh1W0KIwdhcf9gp44J5rZrWzCwC6uZ/PzBdIgMZKHQThaCNx4Kbc7QQGsNMzYQJLgug3rQ==',
  'base64',
);

/** A gzip stream that goes on with this many MiB of zeros, made without holding them. */
export function followedByZeros(start: Buffer, mebibytes: number): Buffer {
  return Buffer.concat([gzipSync(start), ...Array(mebibytes).fill(gzipSync(Buffer.alloc(2 ** 20)))]);
}

export function configMapYaml(name: string, value = 'v'): string {
  return `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\ndata:\n  key: ${value}\n`;
}

/** A bundle of one ConfigMap. */
export const bundleOf = (name: string) => ({ [`manifests/${name}.yaml`]: configMapYaml(name) });
