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
    this.slots.set(slot, (this.slots.get(slot) ?? []).concat(view));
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
