// The page of one stream, view, table, source or sink.

import { complaintOf, query, records } from './api.js';
import { CodeBlock } from './code.js';
import { card, emptyState, fill, h, pageAddress, refill } from './dom.js';
import { grouped, lag, rate, size, viewSize } from './format.js';
import { overviewReader } from './overview.js';
import { poll } from './pace.js';
import { identifier, literal } from './quote.js';
import { backfillProgress, sparkline, stateBadge } from './status.js';
import { resultTable } from './table.js';

/** @import {Child} from './dom.js' */
/** @import {Overview, Thing} from './overview.js' */

const shownRejections = 50;

/** @type {import('./main.js').Page} */
export async function relationPage(place, parameters, signal) {
  const name = parameters.get('name') ?? '';
  const [heading, trouble, figures, neighbours] = [h('div', { class: 'heading' }), h('div'), h('dl', { class: 'card figures' }), h('div', { class: 'neighbours' })];
  const [details, rejections] = [h('div', { class: 'page' }), h('div', { class: 'rejections' })];
  fill(place, heading, trouble, figures, neighbours, details, rejections);
  const read = overviewReader(signal);
  let [shownDetails, shownRejected] = ['', ''];
  await poll(signal, trouble, async () => {
    const overview = await read();
    const thing = overview.things.get(name);
    refill(heading, h('h1', {}, name), ...(thing ? headingOf(thing) : []));
    refill(figures, ...(thing ? figuresOf(thing) : []));
    refill(neighbours, ...neighboursOf(name, overview));
    const results = thing?.row.name ? await readDetails(name, signal) : undefined;
    // Drawing them again would close the versions that the user has opened, so a change of size alone does not.
    const described = JSON.stringify([thing?.kind, results?.map((result) => records(result).map((row) => ({ ...row, bytes: null })))]);
    if (described !== shownDetails) fill(details, ...(results ? detailsOf(results) : [absence(thing)]));
    // Rejected rows can be many, and are read only when there are new ones.
    const rejected = `${thing?.kind} ${thing?.row.rows_rejected}`;
    if (rejected !== shownRejected) fill(rejections, thing?.kind === 'stream' && card('Rejected rows', ...(await rejectionsOf(name, signal))));
    [shownDetails, shownRejected] = [described, rejected];
  });
}

/** @param {Thing} thing */
function headingOf({ name, kind, row }) {
  const explorable = row.name && (kind === 'stream' || kind.endsWith('view'));
  return [
    h('span', { class: 'kind', 'data-kind': kind }, kind),
    explorable && h('a', { class: 'button primary', href: pageAddress('explore', { view: name }) }, 'Explore a key'),
    row.comment && h('p', { class: 'comment' }, row.comment),
  ];
}

/** A figure is shown if the thing's system view has a value for it. @param {Thing} thing */
function figuresOf({ kind, row, rates, backfill }) {
  /** @type {[string, ...Child[]][]} */
  const figures = [
    ['State', row.state && stateBadge(row)],
    ['Backfill', backfill && backfillProgress(backfill)],
    ['Rate', (row.rows_in ?? row.rows) && rate(rates.at(-1)), sparkline(rates)],
    ['Lag', row.lag_unit && lag(row)],
    ['Rows', row.stored_rows && grouped(row.stored_rows)],
    ['Rows since start', row.rows && grouped(row.rows)],
    ['Size', row.bytes && (kind.endsWith('view') ? viewSize : size)(row.bytes)],
    ['Version', row.version],
    ['Rejected since start', row.rows_rejected && grouped(row.rows_rejected)],
    ['Duplicates since start', row.duplicates_skipped && grouped(row.duplicates_skipped)],
    ['Watermark', row.watermark],
    ['Retained from', row.retained_from],
    ['Last error', row.last_error && `${row.last_error} (${row.last_error_at})`],
  ];
  return figures.filter(([, value]) => value).map(([label, ...value]) => h('div', {}, h('dt', {}, label), h('dd', {}, ...value)));
}

/** @param {string} name @param {Overview} overview */
function neighboursOf(name, { things, edges }) {
  const link = (/** @type {string} */ other) => h('a', { class: 'button', 'data-kind': things.get(other)?.kind, href: pageAddress('relation', { name: other }) }, other);
  const list = (/** @type {string} */ label, /** @type {string[]} */ names) => names.length > 0 && h('div', {}, h('span', { class: 'muted' }, label), ...names.map(link));
  return [
    list('Reads', edges.filter(({ to }) => to === name).map(({ from }) => from)),
    list('Feeds', edges.filter(({ from }) => from === name).map(({ to }) => to)),
  ];
}

/** @param {Thing | undefined} thing */
function absence(thing) {
  return thing ? emptyState('This view is being created', 'Its definition appears once that commits.')
    : emptyState('Nothing has this name', 'It may have been dropped, or your role may have no privilege on it.');
}

/** @param {string} name @param {AbortSignal} signal */
function readDetails(name, signal) {
  return query([
    `SHOW CREATE ${identifier(name)}`,
    `SELECT name, type, coalesce(role, '') AS role, coalesce(comment, '') AS comment FROM lookback.columns WHERE relation = ${literal(name)} ORDER BY position`,
    `SELECT version, is_current, bytes, definition FROM lookback.versions WHERE name = ${literal(name)} ORDER BY version DESC`,
  ], signal);
}

/** @param {import('./api.js').Result[]} results */
function detailsOf([definition, columns, versions]) {
  const columnRows = columns.rows.map(([name, ...notes]) => h('tr', {}, h('td', {}, name), ...notes.map((note) => h('td', { class: 'muted' }, note))));
  return [
    h('div', { class: 'pair' },
      card('Definition', new CodeBlock(`${records(definition)[0].create_sql};`).element),
      columnRows.length > 0 && card('Columns', h('div', { class: 'scroll', tabindex: 0 }, h('table', {}, h('tbody', {}, ...columnRows))))),
    versions.rows.length > 0 && card('Versions', ...records(versions).map(showVersion)),
  ];
}

/** @param {import('./api.js').Row} row */
function showVersion({ version, is_current: current, bytes, definition }) {
  return h('details', {},
    h('summary', {}, `Version ${version}`, current === 't' && h('span', { class: 'badge good' }, 'current'), h('span', { class: 'muted' }, viewSize(bytes))),
    new CodeBlock(`${definition};`).element);
}

/** @param {string} stream @param {AbortSignal} signal */
async function rejectionsOf(stream, signal) {
  try {
    const [latest] = await query([
      `SELECT rejected_at, reason, origin, key, payload FROM lookback.rejected WHERE stream = ${literal(stream)} ORDER BY rejected_at DESC LIMIT ${shownRejections}`,
    ], signal);
    if (latest.rows.length === 0) return [emptyState('None', 'A row that is too late, or a record that a source cannot store, appears here with the reason.')];
    return [resultTable(latest), latest.rows.length === shownRejections && h('footer', {}, `The latest ${shownRejections}. lookback.rejected has all of them.`)];
  } catch (error) {
    if (complaintOf(error).code !== '42501') throw error;
    return [emptyState('Not shown to your role', 'It needs SELECT on lookback.rejected and on this stream.')];
  }
}
