import { createHash, type Hash } from 'node:crypto';

/** What a manifest says of a blob or of another manifest. */
export interface Descriptor {
  mediaType: string;
  digest: string;
  size: number;
}

const algorithmOf = (digest: string): string => digest.slice(0, digest.indexOf(':'));

const mismatch = (digest: string): Error => new Error(`digest mismatch: the content is not ${digest}`);

function check(hash: Hash, expected: string): void {
  const actual = `${algorithmOf(expected)}:${hash.digest('hex')}`;
  if (actual !== expected) throw mismatch(expected);
}

export function digestOf(content: Uint8Array): string {
  return `sha256:${createHash('sha256').update(content).digest('hex')}`;
}

export function verify(content: Uint8Array, digest: string): void {
  check(createHash(algorithmOf(digest)).update(content), digest);
}

/** A blob that is hashed as it streams by. Nothing read from it counts until `verify` has passed. */
export class VerifiedBlob {
  readonly chunks: AsyncGenerator<Buffer>;
  private failure: unknown;

  constructor(source: AsyncIterable<Buffer>, descriptor: Descriptor) {
    this.chunks = this.hashed(source, descriptor);
  }

  /** Reads whatever is left, and throws if the blob was the wrong one or did not arrive. */
  async verify(): Promise<void> {
    while (!(await this.chunks.next()).done);
    if (this.failure) throw this.failure;
  }

  private async *hashed(source: AsyncIterable<Buffer>, { digest, size }: Descriptor): AsyncGenerator<Buffer> {
    const hash = createHash(algorithmOf(digest));
    let left = size;
    try {
      for await (const chunk of source) {
        hash.update(chunk);
        left -= chunk.length;
        if (left < 0) throw mismatch(digest);
        yield chunk;
      }
      check(hash, digest);
    } catch (error) {
      this.failure = error;
    }
  }
}
