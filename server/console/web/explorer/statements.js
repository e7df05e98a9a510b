// Writes the explorer's SQL. Each statement means the same in any session, whatever its time zone.

import { identifier, literal } from '../quote.js';
import { formatTime, timeLiteral } from '../time.js';

/** @import {Column, Value} from '../api.js' */
/** @import {Dated, Events, Key, Subject} from './subject.js' */
/** @typedef {{from: number, to: number}} Range */

/** @param {string} operand @param {Value} value */
const equals = (operand, value) => (value === null ? `${operand} IS NULL` : `${operand} = ${literal(value)}`);

/** @param {Key} key */
const keyConditions = (key) => [...key].map(([column, value]) => equals(identifier(column), value));

/** @param {string[]} conditions */
const where = (conditions) => (conditions.length > 0 ? `\nWHERE ${conditions.join('\n  AND ')}` : '');

/** @param {string} column @param {Range} range */
const within = (column, { from, to }) => [`${identifier(column)} > ${timeLiteral(from)}`, `${identifier(column)} <= ${timeLiteral(to)}`];

/** @param {string} column @param {Range} range @param {number} length */
const bin = (column, { from }, length) => `date_bin('${length} microseconds', ${identifier(column)}, ${timeLiteral(from)})`;

/** Rows that share a time are read in order of arrival, and a sort keeps them so. As for last() and ASOF JOIN, the latest is the last to arrive. */
const lastArrivalFirst = 'row_number() OVER () DESC';

/** The inner limit spares reading all of a key's rows. @param {string} from @param {string} time @param {number} count */
function latestRows(from, time, count) {
  const byTime = `ORDER BY ${identifier(time)} DESC`;
  return `SELECT * FROM (SELECT * ${from} ${byTime} LIMIT 1000) recent ${byTime}, ${lastArrivalFirst} LIMIT ${count}`;
}

/** @param {string} name @param {Key} key @param {string} moment An expression. @param {string[]} more */
const fromKeyAt = (name, key, moment, ...more) => `FROM ${identifier(name)} AS OF TIMESTAMP ${moment}${where([...keyConditions(key), ...more])}`;

/** @param {string} name @param {string} end @param {Key} key @param {string} moment */
const openWindow = (name, end, key, moment) => `SELECT *\n${fromKeyAt(name, key, moment, `${identifier(end)} > ${moment}`)}\nORDER BY ${identifier(end)} LIMIT 1`;

/** The statement whose values the explorer shows at the cursor, and offers to copy. @param {Subject} subject @param {Key} key @param {number} time */
export function readAt({ name, dated }, key, time) {
  const moment = timeLiteral(time);
  if (!dated) return `SELECT *\n${fromKeyAt(name, key, moment)}`;
  if (dated.endsWindow) return openWindow(name, dated.column, key, moment);
  const column = identifier(dated.column);
  const latest = `\nSELECT ${column}\n${fromKeyAt(name, key, moment, `${column} <= ${moment}`)}\nORDER BY 1 DESC LIMIT 1`.replaceAll('\n', '\n    ');
  return `SELECT *\n${fromKeyAt(name, key, moment, `${column} = (${latest})`)}`;
}

/** A point-in-time join, as for a training set. Each row has its time last. @param {Subject} subject @param {Key} key @param {number[]} times */
export function readAtEach({ name, dated }, key, times) {
  // Under the view's own name, the times would be hidden from its conditions.
  const alias = name === 'sample' ? 'samples' : 'sample';
  const moment = `${alias}.moment`;
  const head = `SELECT v.*, ${moment} FROM unnest('{${times.map((time) => `"${formatTime(time)}+00"`)}}'::timestamptz[]) ${alias} (moment)`;
  if (dated?.endsWindow) return `${head}, LATERAL (${openWindow(name, dated.column, key, moment)}) v`;
  if (dated) return `${head}, LATERAL (${latestRows(fromKeyAt(name, key, moment, `${identifier(dated.column)} <= ${moment}`), dated.column, 1)}) v`;
  // The join finds a NULL by key only if it is spelled so.
  const conditions = [...key].map(([column, value]) => `v.${identifier(column)} ${value === null ? 'IS NOT DISTINCT FROM NULL' : `= ${literal(value)}`}`);
  return `${head} JOIN ${identifier(name)} v AS OF TIMESTAMP ${moment} ON ${conditions.join(' AND ') || 'true'}`;
}

/** The last row in each stretch of a length. @param {string} name @param {Dated} dated @param {Key} key @param {Range} range @param {number} length */
export function readDated(name, { column }, key, range, length) {
  const stretch = bin(column, range, length);
  return `SELECT DISTINCT ON (${stretch}) * FROM ${identifier(name)} AS OF TIMESTAMP ${timeLiteral(range.to)}${where([...keyConditions(key), ...within(column, range)])}
ORDER BY ${stretch}, ${identifier(column)} DESC, ${lastArrivalFirst}`;
}

/** @param {string} expression */
const operand = (expression) => (/^\w+$/.test(expression) ? expression : `(${expression})`);

/** @param {Events} events @param {Key} key @param {string[]} more */
function fromEvents({ name, expressions }, key, ...more) {
  const conditions = [...key].flatMap(([column, value]) => {
    const choices = expressions.get(column)?.map((expression) => equals(operand(expression), value));
    return choices ? [`(${choices.join(' OR ')})`] : [];
  });
  return `FROM ${identifier(name)}${where([...conditions, ...more])}`;
}

/** @param {Events} events @param {Key} key */
export function eventExtent(events, key) {
  const time = identifier(events.time);
  return `SELECT min(${time}), max(${time}) ${fromEvents(events, key, `${time} >= '0001-01-01'`, `${time} < '9999-12-31'`)}`;
}

/** For each stretch of a length, how many events it has and the time of the last. @param {Events} events @param {Key} key @param {Range} range @param {number} length */
export function eventCounts(events, key, range, length) {
  return `SELECT max(${identifier(events.time)}), count(*) ${fromEvents(events, key, ...within(events.time, range))} GROUP BY ${bin(events.time, range, length)} ORDER BY 1`;
}

/** @param {Events} events @param {Key} key @param {number} time @param {number} count */
export function eventsUpTo(events, key, time, count) {
  return latestRows(fromEvents(events, key, `${identifier(events.time)} <= ${timeLiteral(time)}`), events.time, count);
}

/** @param {Events} events @param {Key} key @param {number} time @param {boolean} later */
export function adjacentEvent(events, key, time, later) {
  const column = identifier(events.time);
  return `SELECT ${column} ${fromEvents(events, key, `${column} ${later ? '>' : '<'} ${timeLiteral(time)}`)} ORDER BY 1 ${later ? '' : 'DESC'} LIMIT 1`;
}

/** The OIDs of text and varchar, which sort by their bytes, so that a prefix is a range of keys. */
const texts = [25, 1043];

/**
 * Values of a key column that start with a prefix and go with the key so far.
 * @param {Events | Subject} among @param {Column} column @param {Key} chosen @param {string} prefix @param {number} count
 */
export function keysLike(among, { name, oid }, chosen, prefix, count) {
  const value = 'expressions' in among ? operand(among.expressions.get(name)?.[0] ?? '') : identifier(name);
  const matches = prefix ? [`starts_with(${value}::text, ${literal(prefix)})`] : [];
  if (prefix && texts.includes(oid)) matches.unshift(`${value} BETWEEN ${literal(prefix)} AND ${literal(`${prefix}\u{10ffff}`)}`);
  const from = 'expressions' in among ? fromEvents(among, chosen, ...matches) : `FROM ${identifier(among.name)}${where([...keyConditions(chosen), ...matches])}`;
  return `SELECT DISTINCT ${value} ${from} LIMIT ${count}`;
}
