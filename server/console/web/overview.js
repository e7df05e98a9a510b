// Reads what there is and how it is doing, from the system views. They show a role only what it may see.

import { query, records } from './api.js';

/** @import {Row} from './api.js' */

/**
 * @typedef {object} Thing A source, stream, table, view or sink.
 * @property {string} name
 * @property {string} kind
 * @property {Row} row Its row in its system view. It is empty for a view that is still being created.
 * @property {number[]} rates Rows a second, between each reading and the next.
 * @property {Row} [backfill]
 */

/** @typedef {{things: Map<string, Thing>, edges: {from: string, to: string}[], partial: boolean}} Overview */

const statements = {
  source: 'SELECT * FROM lookback.sources ORDER BY name',
  stream: 'SELECT * FROM lookback.streams ORDER BY name',
  table: 'SELECT * FROM lookback.tables WHERE NOT temporary ORDER BY name',
  'materialized view': 'SELECT name, version, bytes, comment FROM lookback.views WHERE materialized ORDER BY name',
  view: 'SELECT name, comment FROM lookback.views WHERE NOT materialized ORDER BY name',
  sink: 'SELECT * FROM lookback.sinks ORDER BY name',
};

const keptRates = 30;

/** Returns a function that reads the overview, and measures rates from one call to the next. @param {AbortSignal} signal */
export function overviewReader(signal) {
  /** @type {Map<string, Thing>} */
  let before = new Map();
  let readAt = 0;
  return async function read() {
    const results = await query([
      'SELECT DISTINCT upstream, downstream FROM lookback.lineage ORDER BY 1, 2', 'SELECT * FROM lookback.backfills', ...Object.values(statements),
    ], signal);
    const [lineage, backfills, ...lists] = results.map(records);
    const seconds = (performance.now() - readAt) / 1000;
    /** @type {Map<string, Thing>} */
    const things = new Map();
    Object.keys(statements).forEach((kind, i) => {
      for (const row of lists[i]) {
        const name = String(row.name);
        things.set(name, { name, kind, row, rates: ratesOf(row, before.get(name), seconds) });
      }
    });
    for (const backfill of backfills) {
      const name = String(backfill.view);
      things.set(name, { name, kind: 'materialized view', row: {}, rates: [], ...things.get(name), backfill });
    }
    [before, readAt] = [things, performance.now()];
    const edges = lineage.map((row) => ({ from: String(row.upstream), to: String(row.downstream) }));
    return { things, edges: edges.filter(({ from, to }) => things.has(from) && things.has(to)), partial: results.some((result) => result.more) };
  };
}

/** @param {Row} row @param {Thing | undefined} earlier @param {number} seconds */
function ratesOf(row, earlier, seconds) {
  const counter = (/** @type {Row} */ of) => Number(of.rows_in ?? of.rows);
  const added = counter(row) - counter(earlier?.row ?? {});
  // The counter starts again with the server, and a view has none.
  return earlier && added >= 0 ? [...earlier.rates, added / seconds].slice(-keptRates) : [];
}
