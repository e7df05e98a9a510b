// Shows rows exactly as the server spelled them.

import { h } from './dom.js';

/** @import {Column, Result, Value} from './api.js' */

/** The OIDs are those of smallint, integer and bigint. @param {Column} column */
export const isInteger = ({ oid }) => [21, 23, 20].includes(oid);

/** The OIDs are those of real, double precision and numeric. @param {Column} column */
export const isNumber = (column) => isInteger(column) || [700, 701, 1700].includes(column.oid);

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
