import { keyOf, refOf, type KubeObject } from '../api/object.js';
import { compareText } from '../api/text.js';
import type { InventoryEntry } from '../api/types.js';
import { expires } from '../health/object-state.js';

// The inventory is a write-ahead log. An object is listed before it is first written and until after it is deleted,
// so wherever the controller is killed, the next one knows everything that it may have to prune.

type Inventory = readonly InventoryEntry[] | undefined;
type Objects = ReadonlyMap<string, KubeObject>;

function sorted(entries: InventoryEntry[]): InventoryEntry[] {
  return entries.sort((a, b) => compareText(keyOf(a), keyOf(b)));
}

/** The entries that come from the source, as opposed to `spec.observe`. */
export function installedEntries(inventory: Inventory = []): InventoryEntry[] {
  return inventory.filter(({ observed }) => !observed);
}

/** When each failure that has not cleared began, earliest first. */
export function failureTimes(inventory: Inventory): string[] {
  return installedEntries(inventory)
    .flatMap(({ memory }) => memory?.failingSince ?? [])
    .sort(compareText);
}

/** Lists what is about to be applied. The installed version's entries stay as they are, and are still probed. */
export function withPlanned(inventory: Inventory = [], objects: Objects): InventoryEntry[] {
  const entries = new Map(inventory.map((entry) => [keyOf(entry), entry]));
  for (const [key, object] of objects) {
    const entry = entries.get(key);
    if (!entry || entry.observed || entry.stage === 'Leaving') {
      entries.set(key, { ...refOf(object), stage: 'Planned', memory: entry?.memory });
    }
  }
  return sorted([...entries.values()]);
}

/** Notes how far a failed attempt came, so that the next does not run a Job, or force a field, a second time. */
export function withApplied(
  inventory: Inventory = [],
  keys: ReadonlySet<string>,
  applied: string,
): InventoryEntry[] {
  return inventory.map((entry) => (keys.has(keyOf(entry)) ? { ...entry, applied } : entry));
}

/** Switches probing to the new version. What it dropped stays listed, unprobed, until it has been pruned. */
export function withCommitted(inventory: Inventory = [], objects: Objects): InventoryEntry[] {
  return inventory.map((entry) => {
    const object = objects.get(keyOf(entry));
    if (!object) return entry.observed ? entry : { ...entry, stage: 'Leaving' };
    // A Job's TTL may remove it before the health loop first sees it.
    return { ...refOf(object), memory: entry.memory ?? (expires(object) ? { expires: true } : undefined) };
  });
}

export function withoutLeaving(inventory: Inventory = []): InventoryEntry[] {
  return inventory.filter(({ stage }) => stage !== 'Leaving');
}

/** Hands the entries to the health loop, which keeps those that `spec.observe` finds, with their history. */
export function asObserved(inventory: Inventory = []): InventoryEntry[] {
  return inventory.map(({ stage: _stage, applied: _applied, ...entry }) => ({
    ...entry,
    observed: entry.observed ?? 'objects',
  }));
}
