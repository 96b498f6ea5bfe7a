import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import type { Filters } from './filters.js';

/** All that the address holds. */
export interface Place extends Filters {
  bundle?: string;
}

const KEYS = ['bundle', 'q', 'namespace', 'label', 'verdict'] as const;

export function placeIn(search: string): Place {
  const params = new URLSearchParams(search);
  return Object.fromEntries(KEYS.map((key) => [key, params.get(key) || undefined]));
}

export function hrefOf(place: Place): string {
  const params = new URLSearchParams(KEYS.flatMap((key) => (place[key] ? [[key, place[key]]] : [])));
  return params.size > 0 ? `/?${params}` : '/';
}

function announce(): void {
  dispatchEvent(new PopStateEvent('popstate'));
}

/** Goes to another screen. Back returns to this one, at the same scroll position. */
export function go(place: Place): void {
  history.replaceState(scrollY, '');
  history.pushState(0, '', hrefOf(place));
  announce();
}

/** Changes a filter, without a new entry in the history. */
export function refine(change: Filters): void {
  history.replaceState(history.state, '', hrefOf({ ...placeIn(location.search), ...change }));
  announce();
}

export function usePlace(): Place {
  const [search, setSearch] = useState(location.search);
  useEffect(() => addEventListener('popstate', () => setSearch(location.search)), []);
  const place = placeIn(search);
  useLayoutEffect(() => scrollTo(0, Number(history.state)), [place.bundle]);
  return place;
}
