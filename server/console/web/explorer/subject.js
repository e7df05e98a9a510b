// Finds out what the explorer needs to know of a view or a stream.

import { query, records } from '../api.js';
import { identifier, literal } from '../quote.js';

/** @import {Column, Row, Value} from '../api.js' */

/**
 * @typedef {object} Subject
 * @property {string} name
 * @property {Column[]} keys
 * @property {(Column & {position: number})[]} features Every column with no role.
 * @property {Dated} [dated] Set if a key has many rows, each with its own time. Otherwise it has one, which changes.
 * @property {boolean} isPlain Its past rows may change or vanish with time, as with DISTINCT ON, so only AS OF tells what they were.
 * @property {Events[]} events Those that the role may read.
 */

/**
 * @typedef {object} Dated
 * @property {string} column
 * @property {number} position
 * @property {boolean} endsWindow A row then stands for the time before its own, and otherwise for the time after.
 * @property {number} startPosition That of the window's start, or -1.
 */

/** @typedef {{name: string, time: string, expressions: Map<string, string[]>}} Events For each key column, the expressions that may equal it. */

/** The value of each key column. @typedef {Map<string, Value>} Key */

/** @param {string} name @param {AbortSignal} signal @returns {Promise<Subject>} */
export async function loadSubject(name, signal) {
  const [{ columns = [] }, ...lists] = await query([
    // A view of tables alone has no past, and is refused here.
    `SELECT * FROM ${identifier(name)} LIMIT 0 AS OF TIMESTAMP now()`,
    `SELECT name, role FROM lookback.columns WHERE relation = ${literal(name)} AND role IS NOT NULL ORDER BY position`,
    `SELECT o.events, c.name AS time, o.key, o.expression
     FROM lookback.origins o JOIN lookback.columns c ON c.relation = o.events AND c.role IN ('event time', 'window end')
     WHERE o.relation = ${literal(name)} AND has_table_privilege(quote_ident(o.events), 'SELECT')`,
    `SELECT name AS events, time_column AS time, key_column AS key, quote_ident(key_column) AS expression FROM lookback.streams WHERE name = ${literal(name)}`,
    `SELECT name FROM lookback.views WHERE name = ${literal(name)} AND NOT materialized`,
  ], signal);
  const [roles, origins, ownEvents, plain] = lists.map(records);
  const roleOf = new Map(roles.map((row) => [row.name, row.role]));
  const positionOf = (/** @type {string} */ role) => columns.findIndex((column) => roleOf.get(column.name) === role);
  const [time, start, end] = ['event time', 'window start', 'window end'].map(positionOf);
  const position = [time, end, start].find((found) => found >= 0);
  return {
    name,
    keys: columns.filter((column) => roleOf.get(column.name) === 'key'),
    features: columns.map((column, position) => ({ ...column, position })).filter((column) => !roleOf.has(column.name)),
    dated: position === undefined ? undefined : { column: columns[position].name, position, endsWindow: position === end, startPosition: start },
    isPlain: plain.length > 0,
    events: groupEvents([...origins, ...ownEvents]),
  };
}

/** @param {Row[]} origins */
function groupEvents(origins) {
  /** @type {Map<Value, Events>} */
  const byName = new Map();
  for (const { events: name, time, key, expression } of origins) {
    const events = byName.get(name) ?? { name: String(name), time: String(time), expressions: new Map() };
    if (key !== null) events.expressions.set(key, [...(events.expressions.get(key) ?? []), String(expression)]);
    byName.set(name, events);
  }
  return [...byName.values()];
}
