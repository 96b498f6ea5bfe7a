import type { JSX } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Detail, Graph, Vertex } from '../protocol.js';
import { layOut } from './layout.js';
import { Badge, Icon } from './parts.js';

/** With less room than this, only the path to the cause is drawn at first. */
const NARROW = 600;
/** The random end of a pod's name, which is what tells it from its neighbours. */
const SUFFIX = /(?=-[a-z0-9]{5}$)/;

function only(ids: ReadonlySet<string>, { vertices, edges, gaps }: Graph): Graph {
  return {
    vertices: vertices.filter(({ id }) => ids.has(id)),
    edges: edges.filter((edge) => edge.every((id) => ids.has(id))),
    gaps,
  };
}

function Selection({ vertex, findings }: { vertex: Vertex; findings: Detail['findings'] }): JSX.Element {
  const { id, kind, name, verdict, state, members } = vertex;
  return (
    <>
      <p>
        {kind} <b>{name}</b> {state && <Badge verdict={verdict} text={state} />}
      </p>
      {findings
        .filter((finding) => finding.id === id)
        .map(({ message }) => (
          <p key={message}>{message}</p>
        ))}
      {members && <p>Among them: {members.join(', ')}</p>}
    </>
  );
}

export function GraphCard({ detail: { graph: whole, findings } }: { detail: Detail }): JSX.Element {
  const frame = useRef<HTMLDivElement>(null);
  const [room, setRoom] = useState(0);
  const [selectedId, select] = useState<string>();
  useLayoutEffect(() => {
    const measure = (): void => setRoom(frame.current?.clientWidth ?? 0);
    const observer = new ResizeObserver(() => requestAnimationFrame(measure));
    measure();
    observer.observe(document.body);
    return () => observer.disconnect();
  }, []);
  const [unfolded, setUnfolded] = useState(false);
  const marked = new Set(whole.vertices.flatMap(({ id, role }) => (role ? id : [])));
  const foldable = room < NARROW && marked.size > 0;
  const graph = foldable && !unfolded ? only(marked, whole) : whole;
  const { vertices, edges, gaps } = graph;
  const shape = JSON.stringify([vertices.map(({ id }) => id), edges]);
  const { width, height, box, corners, paths } = useMemo(() => layOut(graph, room), [shape, room]);

  // A drawing that is wider than the screen follows the cause, until the user takes over.
  const touched = useRef(false);
  const focus = vertices.find(({ role }) => role === 'cause') ?? vertices[0];
  const focusX = corners.get(focus?.id ?? '')?.x ?? 0;
  useLayoutEffect(() => {
    if (!touched.current) frame.current?.scrollTo(focusX + (box.width - room) / 2, 0);
  }, [focusX, room]);
  const takeOver = (): void => void (touched.current = true);

  const lines = edges.map(([from, to], index) => ({
    key: `${from} ${to}`,
    d: paths[index],
    onPath: marked.has(from) && marked.has(to),
  }));
  const selected = vertices.find(({ id }) => id === selectedId);
  return (
    <section class="card graph" aria-label="Graph">
      <div class="frame" ref={frame} onPointerDown={takeOver} onWheel={takeOver} onKeyDown={takeOver}>
        <div class="canvas" style={{ width, height }}>
          <svg width={width} height={height} class={focus?.verdict} aria-hidden>
            {lines
              .sort((a, b) => Number(a.onPath) - Number(b.onPath))
              .map(({ key, d, onPath }) => (
                <path key={key} d={d} class={onPath ? 'edge path' : 'edge'} />
              ))}
          </svg>
          {vertices.map(({ id, kind, name, verdict, state, role, members }) => (
            <button
              key={id}
              type="button"
              class={['vertex', verdict ?? 'plain', role, members && 'group'].filter(Boolean).join(' ')}
              style={{ ...box, left: corners.get(id)?.x, top: corners.get(id)?.y }}
              title={`${kind} ${name}`}
              aria-pressed={id === selectedId}
              onClick={() => select(id === selectedId ? undefined : id)}
            >
              {role === 'cause' && <span class="flag">Cause</span>}
              <span class="kind">{kind}</span>
              <b>
                {name.split(SUFFIX).map((part) => (
                  <span key={part}>{part}</span>
                ))}
              </b>
              {state && (
                <span class="state">
                  <Icon verdict={verdict} />
                  <span>{state}</span>
                </span>
              )}
            </button>
          ))}
        </div>
      </div>
      <footer aria-live="polite">
        {selected ? (
          <Selection vertex={selected} findings={findings} />
        ) : (
          <p>{marked.size > 0 && 'The heavy line leads to the cause. '}Select a box for more.</p>
        )}
        {gaps.map((gap) => (
          <p key={gap}>Not drawn: {gap}</p>
        ))}
        {foldable && (
          <button type="button" class="more" onClick={() => setUnfolded(!unfolded)}>
            {unfolded ? 'Show only the path' : 'Show the whole graph'}
          </button>
        )}
      </footer>
    </section>
  );
}
