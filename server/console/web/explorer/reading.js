// What holds at the cursor: the key's row, the SQL that gives it, and the events that led to it.

import { query } from '../api.js';
import { CodeBlock } from '../code.js';
import { showError } from '../complaint.js';
import { card, emptyState, fill, h, refill } from '../dom.js';
import { coalesced } from '../pace.js';
import { resultTable } from '../table.js';
import { eventsUpTo, readAt } from './statements.js';

/** @import {Value} from '../api.js' */
/** @import {History} from './history.js' */
/** @import {Viewport} from './viewport.js' */

const shownEvents = 6;

/**
 * The values, and the SQL beside them, change together and come from running that very SQL.
 * @param {History} history @param {Viewport} viewport @param {(row: Value[] | undefined) => void} showRow
 */
export function readingAtCursor({ subject, key, signal }, viewport, showRow) {
  const [code, answer] = [new CodeBlock(), h('div', { class: 'answer' })];
  const readRow = coalesced(async () => {
    const sql = readAt(subject, key, viewport.cursor);
    try {
      const [result] = await query([sql], signal);
      const noRow = subject.dated?.endsWindow ? 'No row: no window is open at this moment.' : 'No row at this moment.';
      refill(answer, result.rows.length > 0 ? resultTable(result) : h('footer', {}, noRow), result.more && h('footer', {}, 'There are more rows than these.'));
      // Of events that share a time, the last to arrive stands. Other rows have no order to go by.
      showRow(result.rows.length === 1 || (subject.dated && !result.more) ? result.rows.at(-1) : undefined);
    } catch (error) {
      refill(answer, showError(error));
      showRow(undefined);
    }
    code.show(`${sql};`);
  });

  // Events may take a scan to find, which must not hold up the values.
  const lists = subject.events.map((events) => {
    const list = h('div');
    const read = coalesced(async () => {
      try {
        const [result] = await query([eventsUpTo(events, key, viewport.cursor, shownEvents)], signal);
        refill(list, result.rows.length > 0 ? resultTable(result) : emptyState('None yet', 'Move the cursor to the right.'));
      } catch (error) {
        refill(list, showError(error));
      }
    });
    return { read, element: card(`Latest in ${events.name}, up to the cursor`, list) };
  });

  const events = h('div', { class: 'page latest' }, ...lists.map((list) => list.element));
  if (lists.length === 0) fill(events, card('Events', emptyState('Not shown', 'Your role cannot read the events behind this view, or its key cannot be traced to them.')));
  return {
    element: h('div', { class: 'pair reading' }, card('The SQL for this moment', code.element, answer), events),
    update: () => Promise.all([readRow(), ...lists.map((list) => list.read())]),
  };
}
