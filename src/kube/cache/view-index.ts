import { stringAt } from '../../api/json.js';
import type { KubeObject } from '../../api/object.js';
import type { View } from './view.js';

/** Finds the views that an object could belong to, without looking at the others. */
export class ViewIndex {
  private readonly slots = new Map<string, View[]>();

  /** For a cluster-scoped kind, a query's namespace means nothing. */
  constructor(
    readonly namespaced: boolean,
    views: Iterable<View> = [],
  ) {
    for (const view of views) this.add(view);
  }

  get isEmpty(): boolean {
    return this.slots.size === 0;
  }

  all(): View[] {
    return [...this.slots.values()].flat();
  }

  add(view: View): void {
    const slot = this.slotOf(view.query);
    if (!this.slots.get(slot)?.push(view)) this.slots.set(slot, [view]);
  }

  delete(view: View): void {
    const slot = this.slotOf(view.query);
    const rest = this.slots.get(slot)?.filter((other) => other !== view) ?? [];
    if (rest.length > 0) this.slots.set(slot, rest);
    else this.slots.delete(slot);
  }

  candidatesFor({ metadata: { namespace, name } }: KubeObject): View[] {
    const slots = [this.slotOf({ namespace, name }), this.slotOf({ namespace }), ...(namespace ? ['/'] : [])];
    return slots.flatMap((slot) => this.slots.get(slot) ?? []);
  }

  private slotOf({ namespace = '', name = '' }: { namespace?: string; name?: string }): string {
    return `${this.namespaced ? namespace : ''}/${name}`;
  }
}

/**
 * Finds the views that an object matches, by its labels too, so that a list of many pods for many workloads takes
 * time in proportion to the pods alone. Watch events cannot use it: it misses the views that an object has just left.
 */
export function matcherOf(namespaced: boolean, views: Iterable<View>): (object: KubeObject) => View[] {
  const keySets = new Map<string, string[]>();
  const indexes = new Map<string, ViewIndex>();
  const slotOf = (keys: string[], labels: unknown): string =>
    keys.map((key) => `${key}=${stringAt(labels, key)}`).join();
  for (const view of views) {
    const wanted = view.query.selector?.matchLabels ?? {};
    const keys = Object.keys(wanted).sort();
    keySets.set(keys.join(), keys);
    const slot = slotOf(keys, wanted);
    const index = indexes.get(slot) ?? new ViewIndex(namespaced);
    indexes.set(slot, index);
    index.add(view);
  }
  const sets = [...keySets.values()];
  return (object) =>
    sets
      .flatMap((keys) => indexes.get(slotOf(keys, object.metadata.labels))?.candidatesFor(object) ?? [])
      .filter((view) => view.matches(object));
}
