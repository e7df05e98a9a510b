// The SQL box. It has one connection, like a psql, which lasts while the user looks at other pages.

import { call, complaintOf, currentUser } from './api.js';
import { indexAt, showComplaint, showError } from './complaint.js';
import { button, emptyState, fill, h } from './dom.js';
import { counted, duration, grouped } from './format.js';
import { resultTable } from './table.js';

/** @import {Outcome, Result} from './api.js' */

const editor = h('textarea', { 'aria-label': 'SQL', rows: 8, spellcheck: 'false', autocapitalize: 'off', placeholder: 'SELECT * FROM lookback.streams;' });
const runButton = button('Run', run, { class: 'primary' });
const cancelButton = button('Cancel', cancel, { disabled: true });
const transaction = h('span', { class: 'badge warning' });
const status = h('span', { class: 'muted status', role: 'status' });
const output = h('div', { class: 'page output' },
  emptyState('Results appear here', 'Statements run as in psql: one by one, up to the first that fails. If some text is selected, only that runs.'));
const box = h('section', { class: 'card editor' }, editor,
  h('div', { class: 'toolbar' }, runButton, cancelButton, h('span', { class: 'muted keys' }, h('kbd', {}, 'Ctrl+Enter'), ' runs, ', h('kbd', {}, 'Esc'), ' cancels'), transaction, status));

/** The path of the connection, once it is open. @type {string | undefined} */
let connection;
let cancelled = false;

box.addEventListener('keydown', (event) => {
  if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) runButton.click();
  else if (event.key === 'Escape') cancelButton.click();
  else return;
  event.preventDefault();
});

/** Names the stored text, which outlasts a reload, such as follows a restart of the server. @type {string | undefined} */
let draft;

addEventListener('pagehide', () => {
  if (connection) call('DELETE', connection, undefined, { keepalive: true });
  if (draft) sessionStorage.setItem(draft, sessionStorage.getItem('loggedOut') || /password|secret|private key|:\/\//i.test(editor.value) ? '' : editor.value);
});

function restoreDraft() {
  if (draft) return;
  draft = `draft of ${currentUser()}`;
  editor.value = sessionStorage.getItem(draft) ?? '';
}

/** @type {import('./main.js').Page} */
export async function sqlPage(place) {
  restoreDraft();
  fill(place, h('h1', { class: 'unseen' }, 'SQL'), box, output);
  editor.focus();
}

/** Adds a statement to what the box holds, and selects it, ready to run. @param {string} sql */
export function editSQL(sql) {
  restoreDraft();
  const kept = editor.value.trimEnd();
  editor.value = kept ? `${kept}\n\n${sql}` : sql;
  editor.setSelectionRange(kept ? kept.length + 2 : editor.value.length, editor.value.length);
  location.hash = '#/sql';
}

async function run() {
  const { selectionStart, selectionEnd, value } = editor;
  const sql = value.slice(selectionStart, selectionEnd) || value;
  setRunning(true);
  try {
    connection ??= `connections/${(/** @type {{id: string}} */ (await call('POST', 'connections'))).id}`;
    /** @type {Outcome} */
    const outcome = await call('POST', `${connection}/query`, { sql });
    show(outcome, sql);
    // A selection stays, or the next run would take in the whole text.
    if (outcome.error?.position && editor.value === sql) {
      const index = indexAt(sql, outcome.error.position);
      editor.setSelectionRange(index, index);
    }
  } catch (error) {
    if (complaintOf(error).code === '08006') forgetConnection();
    fill(status);
    fill(output, showError(error));
  }
  setRunning(false);
}

/** @param {boolean} running */
function setRunning(running) {
  // A button that is disabled drops the focus.
  if (box.contains(document.activeElement)) editor.focus();
  [runButton.disabled, cancelButton.disabled, output.ariaBusy, cancelled] = [running, !running, String(running), false];
  if (running) fill(status, 'Running…');
}

/** The request may get there before its script does, so it is repeated until the script ends. */
async function cancel() {
  if (cancelled) return;
  fill(status, 'Cancelling…');
  for (cancelled = true; cancelled; await new Promise((resolve) => setTimeout(resolve, 200))) {
    // If the connection is gone, the script's own request says so.
    if (connection) await call('POST', `${connection}/cancel`).catch(() => {});
  }
}

function forgetConnection() {
  connection = undefined;
  fill(transaction);
}

/** @param {Outcome} outcome @param {string} sql */
function show({ results, notices, error, transaction: state, milliseconds }, sql) {
  fill(transaction, { T: 'In a transaction', E: 'Transaction failed: run ROLLBACK' }[state]);
  if (error?.severity === 'FATAL') forgetConnection();
  fill(status, duration(milliseconds / 1000));
  // Below the results of the statements before it, a failure could be out of sight.
  fill(output, error && showComplaint(error, sql), ...notices.map((notice) => showComplaint(notice)), ...results.map(showResult));
  if (!output.firstChild) fill(output, emptyState('There is no statement to run'));
}

/** @param {Result} result */
function showResult(result) {
  const { columns, rows, more, tag } = result;
  if (!columns) return h('p', { class: 'tag' }, tag);
  const count = more ? `The first ${grouped(rows.length)} rows. For all of them, use psql or lookback export.` : counted(rows.length, 'row');
  return h('section', { class: 'card' }, resultTable(result), h('footer', {}, count, !more && !/^(SELECT|$)/.test(tag) && ` · ${tag}`));
}
