// The first page: where rows come from and where they go.

import { CodeBlock } from './code.js';
import { emptyState, fill, h, pageAddress, refill, svg } from './dom.js';
import { counted, lag, rate, roughly, size, viewSize } from './format.js';
import { overviewReader } from './overview.js';
import { poll } from './pace.js';
import { backfillProgress, sparkline, stateBadge } from './status.js';

/** @import {Overview, Thing} from './overview.js' */

const box = { width: 232, height: 88 };
const mostCentred = 12;

const firstSteps = `CREATE STREAM payments (card text KEY, ts timestamptz EVENT TIME, amount numeric);

CREATE MATERIALIZED VIEW card_stats AS
SELECT card, count(*) OVER LAST '1h' AS n_1h, sum(amount) AS lifetime
FROM payments GROUP BY card;

INSERT INTO payments VALUES
  ('ann', now() - interval '90 minutes', 20), ('ann', now() - interval '20 minutes', 35);`;

/** @type {import('./main.js').Page} */
export async function lineagePage(place, _parameters, signal) {
  const [summary, trouble, area] = [h('p', { class: 'muted' }), h('div'), h('section', { class: 'card graph' })];
  const search = h('input', { type: 'search', placeholder: 'Find by name', 'aria-label': 'Find by name', spellcheck: 'false' });
  fill(place, h('div', { class: 'heading' }, h('h1', {}, 'Lineage'), summary, search), trouble, area);
  const read = overviewReader(signal);
  /** @type {Overview | undefined} */
  let overview;
  let shape = '';
  let update = (/** @type {Overview} */ _overview) => {};
  function show() {
    if (!overview) return;
    const found = around(overview, search.value);
    const next = JSON.stringify([overview.things.size > 0, [...found.things.values()].map(({ name, kind }) => [name, kind]), found.edges]);
    if (next !== shape) {
      shape = next;
      if (found.things.size > 0) update = drawGraph(area, found);
      else fill(area, overview.things.size > 0 ? emptyState('No name has this in it') : nothingYet());
    }
    if (found.things.size > 0) update(found);
    refill(summary, summarize(overview));
    search.hidden = overview.things.size === 0;
  }
  search.addEventListener('input', show);
  await poll(signal, trouble, async () => {
    overview = await read();
    show();
  });
}

const nothingYet = () => emptyState('Nothing here yet', 'There is no stream or view that your role may see. A superuser can grant one, or start with these:', new CodeBlock(firstSteps).element);

/** Keeps the things whose names hold some text, with all that they read and feed. @param {Overview} overview @param {string} text @returns {Overview} */
function around({ things, edges, partial }, text) {
  const matches = [...things.keys()].filter((name) => name.toLowerCase().includes(text.trim().toLowerCase()));
  const kept = new Set([...reached(matches, edges), ...reached(matches, edges.map(({ from, to }) => ({ from: to, to: from })))]);
  return { things: new Map([...things].filter(([name]) => kept.has(name))), edges: edges.filter(({ from, to }) => kept.has(from) && kept.has(to)), partial };
}

/** @param {string[]} starts @param {Overview['edges']} edges */
function reached(starts, edges) {
  const names = new Set(starts);
  for (const name of names) {
    for (const { from, to } of edges) if (from === name) names.add(to);
  }
  return names;
}

/** @param {Overview} overview */
function summarize({ things, partial }) {
  const all = [...things.values()];
  const count = (/** @type {string} */ kind) => all.filter((thing) => thing.kind.endsWith(kind)).length;
  const counts = ['source', 'stream', 'table', 'view', 'sink'].filter(count).map((kind) => counted(count(kind), kind));
  return [...counts, ...(partial ? ['more than can be shown'] : [])].join(' · ');
}

/** Lays the graph out, and returns a function that brings its figures up to date. @param {HTMLElement} area @param {Overview} overview */
function drawGraph(area, { things, edges }) {
  // The library keeps nodes in a plain object, where a user's name could be that of a built-in property.
  const id = (/** @type {string} */ name) => `:${name}`;
  // Centred beside a long column of views, their stream would start out of sight.
  const align = things.size > mostCentred ? 'UL' : undefined;
  const graph = new dagre.graphlib.Graph().setGraph({ rankdir: 'LR', align, ranksep: 72, nodesep: 20, marginx: 28, marginy: 28 });
  for (const name of things.keys()) graph.setNode(id(name), { ...box });
  for (const { from, to } of edges) graph.setEdge(id(from), id(to), {});
  dagre.layout(graph);
  const centre = (/** @type {string} */ name) => graph.node(id(name));

  const paths = edges.map(({ from, to }) => {
    const [start, end] = [centre(from), centre(to)];
    // Of the points in between, only those beside other boxes have to be met.
    const through = graph.edge(id(from), id(to)).points.slice(1, -1).filter((_, i) => i % 2);
    return svg('path', { d: curve([start, ...through, end]) });
  });
  const inReadingOrder = [...things.values()].sort((a, b) => centre(a.name).x - centre(b.name).x || centre(a.name).y - centre(b.name).y);
  const nodes = new Map(inReadingOrder.map(({ name, kind }) => {
    const node = h('a', { class: 'node', 'data-kind': kind, href: pageAddress('relation', { name }), title: name });
    const { x, y } = centre(name);
    Object.assign(node.style, { left: `${x - box.width / 2}px`, top: `${y - box.height / 2}px`, width: `${box.width}px`, height: `${box.height}px` });
    const highlight = () => edges.forEach(({ from, to }, i) => paths[i].classList.toggle('near', [from, to].includes(name) && node.matches(':hover, :focus')));
    for (const event of ['pointerenter', 'pointerleave', 'focus', 'blur']) node.addEventListener(event, highlight);
    return [name, node];
  }));
  const { width, height } = graph.graph();
  fill(area, h('div', { class: 'canvas' }, svg('svg', { width, height, 'aria-hidden': 'true' }, ...paths), ...nodes.values()));

  return (/** @type {Overview} */ latest) => {
    for (const thing of latest.things.values()) refill(/** @type {Element} */ (nodes.get(thing.name)), ...describe(thing));
    const busy = flowing(latest);
    edges.forEach(({ from }, i) => paths[i].classList.toggle('flowing', busy.has(from)));
  };
}

/** Joins the centres of boxes, and of the gaps between boxes, running level past each. @param {dagre.Point[]} points */
function curve(points) {
  const half = box.width / 2;
  return points.map(({ x, y }, i) => {
    if (i === 0) return `M${x + half},${y}`;
    const middle = (points[i - 1].x + x) / 2;
    return `C${middle},${points[i - 1].y} ${middle},${y} ${x - half},${y}${i < points.length - 1 ? ` H${x + half}` : ''}`;
  }).join(' ');
}

/** A view has each row as soon as its stream does, so it is as busy as what it reads. @param {Overview} overview */
function flowing({ things, edges }) {
  const busy = [...things.values()].filter((thing) => thing.rates.at(-1)).map((thing) => thing.name);
  return reached(busy, edges.filter(({ to }) => things.get(to)?.kind.endsWith('view')));
}

/** @param {Thing} thing */
function describe({ name, kind, row, rates, backfill }) {
  const rejected = Number(row.rows_rejected) > 0 && h('span', { class: 'badge warning' }, `${roughly(Number(row.rows_rejected))} rejected`);
  const rows = row.stored_rows === '1' ? '1 row' : `${roughly(Number(row.stored_rows))} rows`;
  const figures = {
    stream: [rate(rates.at(-1)), rows],
    table: [rows, size(row.bytes)],
    'materialized view': [viewSize(row.bytes)],
    view: ['computed when read'],
  }[kind] ?? [rate(rates.at(-1)), `lag ${lag(row)}`];
  return [
    h('div', { class: 'kind' }, row.type ? `${row.type} ${kind}` : kind, row.state ? stateBadge(row) : rejected || (Number(row.version) > 1 && h('span', { class: 'badge' }, `v${row.version}`))),
    h('div', { class: 'title' }, h('strong', {}, name), sparkline(rates)),
    backfill ? backfillProgress(backfill) : h('div', { class: 'figures' }, figures.join(' · ')),
  ];
}
