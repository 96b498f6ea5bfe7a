import type { InventoryEntry } from '../api/types.js';
import type { Reader } from '../kube/reader.js';
import { argoFinder, argoSource } from './argocd.js';
import { fluxFinder, fluxSource } from './flux.js';
import { helmFinder, HelmReleaseSource } from './helm/release.js';
import { installedSource } from './installed.js';
import { objectsSource } from './objects.js';
import { selectorSource } from './selector.js';
import type { Finder, MemberSource } from './source.js';
import { unmanaged } from './unmanaged.js';

const INSTALLERS = [helmFinder, argoFinder, fluxFinder];
const leftOver = unmanaged(INSTALLERS);

/** What discovery looks for. Where two applications would get one name, the earlier has it. */
export const FINDERS: readonly Finder[] = [...INSTALLERS, leftOver.finder];

type NamedSource = readonly [InventoryEntry['observed'], MemberSource];

// These keep no state, so all targets share them.
const INSTALLED: NamedSource = [undefined, installedSource];
const STATELESS: readonly NamedSource[] = [
  ['objects', objectsSource],
  ['argoApplication', argoSource],
  ['fluxKustomization', fluxSource],
  ['selector', selectorSource],
  ['unmanaged', leftOver.source],
];

/** The sources of one target, by their field in `spec.observe`. Where two find one object, the earlier has it. */
export function memberSources(reader: Reader): NamedSource[] {
  const helm: NamedSource = ['helmRelease', new HelmReleaseSource(reader)];
  return [INSTALLED, helm].concat(STATELESS);
}
