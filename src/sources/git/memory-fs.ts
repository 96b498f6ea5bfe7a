import { posix } from 'node:path';
import type { PromiseFsClient } from 'isomorphic-git';

const absent = (): Promise<never> =>
  Promise.reject(Object.assign(new Error('no such file'), { code: 'ENOENT' }));

/** As much of a file system as reading one pack takes. Even a killed controller leaves nothing behind. */
export function memoryFs(files: Map<string, Uint8Array>): PromiseFsClient {
  const namesIn = (directory: string): string[] =>
    [...files.keys()].filter((path) => posix.dirname(path) === directory).map((path) => posix.basename(path));
  const stat = (): Promise<unknown> => Promise.resolve({ isDirectory: () => true, isFile: () => false });
  return {
    promises: {
      readFile: async (path: string) => files.get(path) ?? absent(),
      writeFile: async (path: string, content: Uint8Array) => void files.set(path, content),
      readdir: async (path: string) => namesIn(path),
      stat,
      lstat: stat,
      mkdir: absent,
      rmdir: absent,
      unlink: absent,
      readlink: absent,
      symlink: absent,
    },
  };
}
