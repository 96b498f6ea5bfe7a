import { stringAt } from '../../api/json.js';
import type { KubeObject } from '../../api/object.js';
import type { View } from './view.js';

/** Finds the views that an object could belong to, without looking at the others. */
export class ViewIndex {
  /** By namespace and then by name. A query that has none is filed under the empty one. */
  private readonly slots = new Map<string, Map<string, View[]>>();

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
    return [...this.slots.values()].flatMap((byName) => [...byName.values()].flat());
  }

  add(view: View): void {
    const [namespace, name] = [this.namespaceOf(view.query), view.query.name ?? ''];
    const byName = this.slots.get(namespace) ?? new Map<string, View[]>();
    this.slots.set(namespace, byName);
    if (!byName.get(name)?.push(view)) byName.set(name, [view]);
  }

  delete(view: View): void {
    const [namespace, name] = [this.namespaceOf(view.query), view.query.name ?? ''];
    const byName = this.slots.get(namespace);
    const rest = byName?.get(name)?.filter((other) => other !== view) ?? [];
    if (rest.length > 0) byName?.set(name, rest);
    else byName?.delete(name);
    if (byName?.size === 0) this.slots.delete(namespace);
  }

  candidatesFor({ metadata }: KubeObject): View[] {
    const namespace = this.namespaceOf(metadata);
    const byName = this.slots.get(namespace);
    const everywhere = namespace ? this.slots.get('')?.get('') : undefined;
    return (byName?.get(metadata.name) ?? []).concat(byName?.get('') ?? [], everywhere ?? []);
  }

  private namespaceOf({ namespace = '' }: { namespace?: string }): string {
    return this.namespaced ? namespace : '';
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
