// Shows rows exactly as the server spelled them.

import { h } from './dom.js';

/** @import {Column, Result, Value} from './api.js' */

/** The OIDs of smallint, integer, bigint, real, double precision and numeric. */
const numbers = [21, 23, 20, 700, 701, 1700];

/** @param {Column} column */
export const isNumber = ({ oid }) => numbers.includes(oid);

/** NULL and empty text get marks that no text can imitate. @param {Value} value */
export function showValue(value) {
  if (value === null) return h('span', { class: 'mark null' }, 'NULL');
  return value === '' ? h('span', { class: 'mark blank' }, 'empty') : value;
}

/** @param {Pick<Result, 'columns' | 'rows'>} result */
export function resultTable({ columns = [], rows }) {
  const styles = columns.map((column) => ({ class: isNumber(column) && 'number' }));
  return h('div', { class: 'scroll', tabindex: 0 },
    h('table', {},
      h('thead', {}, h('tr', {}, ...columns.map(({ name }, i) => h('th', { scope: 'col', ...styles[i] }, name)))),
      h('tbody', {}, ...rows.map((row) => h('tr', {}, ...row.map((value, i) => h('td', styles[i], showValue(value))))))));
}
