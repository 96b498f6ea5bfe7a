import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { Row } from '../protocol.js';
import type { Filters } from './filters.js';
import { go, placeIn, refine } from './place.js';

const SUGGESTED_LABELS = 100;

/** Someone else's link has their port in it, so it is opened by pasting it into the search. */
function search(text: string): void {
  const link = /^\s*http:\/\/[^?\s]+(\?\S+)\s*$/.exec(text)?.[1];
  if (link) go(placeIn(link));
  else refine({ q: text });
}

interface Props {
  rows: readonly Row[];
  filters: Filters;
  labelError?: string;
}

export function FilterBar({ rows, filters, labelError }: Props): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      if (event.key !== '/' || event.target instanceof HTMLInputElement) return;
      event.preventDefault();
      input.current?.focus();
    };
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, []);
  const namespaces = new Set([filters, ...rows].flatMap(({ namespace }) => namespace ?? []));
  const labels = new Set(rows.flatMap((row) => Object.entries(row.labels).map((label) => label.join('='))));
  return (
    <div class="filters" role="search">
      <input
        ref={input}
        type="search"
        aria-label="Search"
        placeholder="Search, or paste a link"
        title="Searches names, namespaces and causes. Press / to get here."
        value={filters.q ?? ''}
        onInput={({ currentTarget }) => search(currentTarget.value)}
      />
      <select
        aria-label="Namespace"
        value={filters.namespace ?? ''}
        onChange={({ currentTarget }) => refine({ namespace: currentTarget.value })}
      >
        <option value="">All namespaces</option>
        {[...namespaces].sort().map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
      <input
        aria-label="Label selector"
        placeholder="Label: team=shop"
        list="labels"
        aria-invalid={labelError !== undefined}
        value={filters.label ?? ''}
        onInput={({ currentTarget }) => refine({ label: currentTarget.value })}
      />
      <datalist id="labels">
        {[...labels]
          .sort()
          .slice(0, SUGGESTED_LABELS)
          .map((label) => (
            <option key={label} value={label} />
          ))}
      </datalist>
      {labelError && <p role="status">The label filter is not applied: {labelError}</p>}
    </div>
  );
}
