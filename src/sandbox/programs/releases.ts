import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { chmod, mkdir, rename, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { extract } from 'tar';
import { field } from '../../api/json.js';
import { messageOf } from '../../api/text.js';
import type { Release } from './catalog.js';

/** Node's names for the processors that every one of the projects builds for, and theirs. */
export const ARCHITECTURES: Record<string, string> = {
  x64: 'amd64',
  arm64: 'arm64',
  ppc64: 'ppc64le',
  s390x: 's390x',
};

/** A mirror serves `https://HOST/PATH` as `MIRROR/HOST/PATH`. */
export function mirrored(release: Release, mirror: string | undefined): Release {
  if (!mirror) return release;
  const move = (url: string): string => `${mirror.replace(/\/$/, '')}/${url.slice('https://'.length)}`;
  return { ...release, url: move(release.url), checksumUrl: move(release.checksumUrl) };
}

async function download<T>(url: string, read: (response: Response) => Promise<T>): Promise<T> {
  try {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return await read(response);
  } catch (error) {
    throw new Error(`cannot download ${url}: ${messageOf(field(error, 'cause') ?? error)}`);
  }
}

async function publishedChecksum({ url, checksumUrl }: Release): Promise<string> {
  const text = await download(checksumUrl, (response) => response.text());
  for (const [, checksum, name] of text.matchAll(/^([\da-f]{64})(?: [ *](\S+))?\s*$/gm)) {
    if (checksum && (name === undefined || basename(name) === basename(url))) return checksum;
  }
  throw new Error(`${checksumUrl} holds no checksum for ${basename(url)}`);
}

/** Nothing is unpacked or made executable before its checksum has matched. */
export async function installRelease(release: Release, bin: string): Promise<void> {
  const { program, url, member } = release;
  const expected = await publishedChecksum(release);
  const file = join(bin, `${program}.download`);
  await mkdir(bin, { recursive: true });
  await download(url, ({ body }) => pipeline(body ?? [], createWriteStream(file)));

  const hash = createHash('sha256');
  await pipeline(createReadStream(file), hash);
  const actual = hash.digest('hex');
  if (actual !== expected) throw new Error(`${url} has the SHA-256 ${actual}, but ${expected} is published`);

  if (member) {
    await extract({ file, cwd: bin, strip: 1, strict: true, preserveOwner: false }, [member]);
    await rm(file);
  } else {
    await rename(file, join(bin, program));
  }
  await chmod(join(bin, program), 0o755);
}
