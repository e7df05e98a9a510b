// Shows an error or a notice as psql would.

import { complaintOf } from './api.js';
import { h } from './dom.js';

/** Turns the server's count of characters into an index of a string. @param {string} sql @param {number} position */
export const indexAt = (sql, position) => [...sql].slice(0, position - 1).join('').length;

/** @param {string} sql @param {number} position */
function pointAt(sql, position) {
  const reach = 60;
  const index = indexAt(sql, position);
  const lines = sql.slice(0, index).split('\n');
  const [, word, rest] = /^(\w+|'[^'\n]{0,60}'|[^\n]?)([^\n]*)/u.exec(sql.slice(index)) ?? [];
  return h('pre', {}, h('span', { class: 'muted' }, `LINE ${lines.length}: `), lines[lines.length - 1].slice(-reach), h('mark', {}, word || ' '), rest.slice(0, reach));
}

/** @param {import('./api.js').Complaint} complaint @param {string} [sql] The text that a position refers to. */
export function showComplaint({ severity, code, message, detail, hint, where, position }, sql) {
  const isError = severity === 'ERROR' || severity === 'FATAL';
  const note = (/** @type {string} */ label, /** @type {string | undefined} */ text) => text && h('p', {}, h('b', {}, `${label}: `), text);
  return h('div', { class: isError ? 'complaint error' : 'complaint', role: isError ? 'alert' : 'status' },
    h('p', {}, h('b', {}, `${severity}: `), message, isError && code && h('span', { class: 'muted' }, ` (${code})`)),
    sql !== undefined && position !== undefined && pointAt(sql, position),
    note('Detail', detail), note('Hint', hint), note('Context', where));
}

/** @param {unknown} error */
export const showError = (error) => showComplaint(complaintOf(error));
