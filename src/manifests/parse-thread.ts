import type { Manifest } from './objects.js';
import { parseManifests } from './parse.js';

export default function parseInThread(input: Parameters<typeof parseManifests>): Manifest[] {
  return parseManifests(...input);
}
