import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Notice, Overview } from '../protocol.js';
import { BundleScreen } from './bundle.js';
import { useFeed, type Feed } from './connection.js';
import { OverviewScreen } from './overview.js';
import { Blank, Link } from './parts.js';
import { usePlace, type Place } from './place.js';

const THEMES = ['auto', 'light', 'dark'];

function ThemeButton(): JSX.Element {
  const [theme, setTheme] = useState(localStorage.getItem('theme') ?? 'auto');
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
    localStorage.setItem('theme', theme);
  }, [theme]);
  const next = THEMES[(THEMES.indexOf(theme) + 1) % THEMES.length] ?? 'auto';
  return (
    <button
      type="button"
      class="theme"
      aria-label={`Theme: ${theme}`}
      title={`Theme: ${theme}`}
      onClick={() => setTheme(next)}
    >
      <svg viewBox="0 0 16 16" aria-hidden>
        <circle cx="8" cy="8" r="6.5" fill="none" stroke="currentColor" stroke-width="1.5" />
        <path d="M8 1.5a6.5 6.5 0 0 1 0 13z" fill="currentColor" />
      </svg>
    </button>
  );
}

/** Why what is on the page is not current, if it is not. */
function staleness({ link, overview }: Feed): Pick<Notice, 'title' | 'text'> | undefined {
  const last = overview ? 'What you see is the last that was known, and may be wrong now. ' : '';
  if (link === 'lost')
    return {
      title: 'Connection lost',
      text: `${last}Check that "kubectl bd ui" is still running. Retrying.`,
    };
  if (link === 'refused' && overview)
    return {
      title: 'Connection lost',
      text: `${last}"kubectl bd ui" was restarted: open the URL that it printed.`,
    };
  if (!overview?.stale) return undefined;
  return { title: 'Connection to the cluster lost', text: `${last}Retrying: ${overview.stale}` };
}

function Notices({ overview, level }: { overview?: Overview; level: Notice['level'] }): JSX.Element {
  const notices = overview?.notices.filter((notice) => notice.level === level) ?? [];
  return (
    <>
      {notices.map(({ title, text }) => (
        <p key={title} class={`notice ${level}`} role={level === 'warning' ? 'alert' : 'note'}>
          <strong>{title}.</strong> {text}
        </p>
      ))}
    </>
  );
}

function Screen({ feed, place, stale }: { feed: Feed; place: Place; stale: boolean }): JSX.Element {
  const { link, overview, detail, detailFor } = feed;
  const { bundle } = place;
  if (link === 'refused' && !overview)
    return (
      <Blank title="This page needs its token">
        Open the whole URL that <code>kubectl bd ui</code> printed. If someone sent you this link, run{' '}
        <code>kubectl bd ui {/^[a-z0-9][-a-z0-9.]*$/.exec(bundle ?? '')}</code> yourself.
      </Blank>
    );
  if (!overview || overview.mode === 'loading' || (bundle && detailFor !== bundle))
    return (
      <Blank title={stale ? 'Nothing could be read' : 'Reading the cluster…'}>
        This takes a few seconds. If it lasts, check that <code>kubectl get deployments</code> answers.
      </Blank>
    );
  if (!bundle) return <OverviewScreen overview={overview} filters={place} stale={stale} />;
  if (detail) return <BundleScreen key={bundle} detail={detail} stale={stale} />;
  return (
    <Blank title={`There is no bundle "${bundle}" here`}>
      It may have been deleted, or be in another cluster or namespace. <Link>See all bundles</Link>.
    </Blank>
  );
}

export function App(): JSX.Element {
  const place = usePlace();
  const feed = useFeed(place.bundle);
  const { overview } = feed;
  const stale = staleness(feed);
  const main = useRef<HTMLElement>(null);
  const broken = overview?.rows.filter(({ verdict }) => verdict === 'Broken').length;
  const prefix = stale ? '(disconnected) ' : broken ? `(${broken} broken) ` : '';
  useEffect(() => {
    document.title = `${prefix}${place.bundle ?? 'Bundle health'}`;
  }, [prefix, place.bundle]);
  // The link that led here is gone, so the keyboard starts again from the top of the new screen.
  useEffect(() => main.current?.focus({ preventScroll: true }), [place.bundle]);

  const modes = { loading: 'Connecting', stored: 'Stored statuses', live: 'Judged live' };
  const mode = overview?.mode ?? 'loading';
  return (
    <div class={stale ? 'app stale' : 'app'}>
      <div class="top">
        <header>
          <Link class="brand">
            <img src="/icon.svg" alt="" width="24" height="24" />
            <span>Bundle health</span>
          </Link>
          <span class="cluster">
            {overview?.cluster}
            {overview?.scope && ` / ${overview.scope}`}
          </span>
          <span class={`mode ${stale ? 'off' : mode}`} role="status">
            {stale || feed.link === 'refused' ? 'Disconnected' : modes[mode]}
          </span>
          <ThemeButton />
        </header>
        {stale && (
          <p class="lost" role="alert">
            <strong>{stale.title}.</strong> {stale.text}
          </p>
        )}
      </div>
      <main ref={main} tabIndex={-1}>
        <Notices overview={overview} level="warning" />
        <Notices overview={overview} level="info" />
        <Screen feed={feed} place={place} stale={stale !== undefined} />
      </main>
    </div>
  );
}
