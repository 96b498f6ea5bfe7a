import { fileURLToPath } from 'node:url';

/** A file of this package, wherever it is installed. */
export function packagePath(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}
