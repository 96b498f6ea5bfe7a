import type { InventoryEntry } from '../api/types.js';
import type { Reader } from '../kube/reader.js';
import { HelmReleaseSource } from './helm/release.js';
import { installedSource } from './installed.js';
import type { MemberSource } from './member-list.js';
import { objectsSource } from './objects.js';
import { selectorSource } from './selector.js';

/** The sources of one target, by their field in `spec.observe`. Where two find one object, the earlier has it. */
export function memberSources(reader: Reader): [InventoryEntry['observed'], MemberSource][] {
  return [
    [undefined, installedSource],
    ['helmRelease', new HelmReleaseSource(reader)],
    ['objects', objectsSource],
    ['selector', selectorSource],
  ];
}
