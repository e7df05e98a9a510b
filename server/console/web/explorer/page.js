// The entity explorer: pick a view and a key.

import { complaintOf, query, records } from '../api.js';
import { showError } from '../complaint.js';
import { emptyState, fill, h, pageAddress } from '../dom.js';
import { History } from './history.js';
import { KeyField } from './key_field.js';
import { completeKey, keyFromParameters, keyToParameters, suggestValues } from './keys.js';
import { loadSubject } from './subject.js';
import { showTimeline } from './timeline.js';
import { Viewport } from './viewport.js';

/** @import {Row} from '../api.js' */
/** @import {Key, Subject} from './subject.js' */

/** @type {import('../main.js').Page} */
export async function explorerPage(place, parameters, signal) {
  const readable = "has_table_privilege(quote_ident(name), 'SELECT') ORDER BY name";
  const [views, streams] = (await query([`SELECT name FROM lookback.views WHERE ${readable}`, `SELECT name FROM lookback.streams WHERE ${readable}`], signal)).map(records);
  const name = parameters.get('view') ?? (views[0] ?? streams[0])?.name;
  if (name == null) {
    fill(place, h('section', { class: 'card' }, emptyState('Nothing to explore yet',
      'The explorer plots the features of one key over time. It needs a view or a stream that your role may read.', h('a', { class: 'button', href: '#/' }, 'See how to start'))));
    return;
  }

  const options = (/** @type {string} */ label, /** @type {Row[]} */ rows) =>
    rows.length > 0 && h('optgroup', { label }, ...rows.map((row) => h('option', { value: row.name }, row.name)));
  const picker = h('select', {}, options('Views', views), options('Streams', streams));
  const [fields, body] = [h('div', { class: 'fields' }), h('div')];
  const viewField = h('div', { class: 'field' }, h('label', {}, h('span', {}, 'View'), picker));
  fill(place, h('h1', { class: 'unseen' }, 'Explorer'), h('div', { class: 'toolbar picker' }, viewField, fields), body);
  picker.value = name;

  /** Choosing a view or a key ends what was under way for the last, and leaves the focus where it is. */
  let choice = new AbortController();
  /** @type {Key} */
  let key = keyFromParameters(parameters);
  /** @type {Subject | undefined} */
  let lastSubject;
  signal.addEventListener('abort', () => choice.abort());

  /** @param {(area: HTMLElement, signal: AbortSignal) => Promise<void>} show */
  function choose(show) {
    choice.abort();
    choice = new AbortController();
    const area = h('div', { class: 'page exploration', 'aria-busy': 'true' }, emptyState('Reading…'));
    fill(body, area);
    show(area, choice.signal).catch((error) => (fill(area, showFailure(error)).ariaBusy = 'false'));
  }

  /** @param {string} view @param {URLSearchParams} start */
  const chooseView = (view, start) => choose(async (area, signal) => {
    fill(fields);
    const subject = await loadSubject(view, signal);
    // The key goes along to the next view, but not to a column that only shares its name.
    for (const { name, oid } of subject.keys) if (lastSubject?.keys.some((last) => last.name === name && last.oid !== oid)) key.delete(name);
    lastSubject = subject;
    const inputs = subject.keys.map((column, index) => new KeyField(column.name, index,
      (prefix, signal) => suggestValues(subject, key, index, prefix, signal),
      (value) => choose((area, signal) => showKey(area, key.set(column.name, value), new URLSearchParams(), signal))));
    /** @param {HTMLElement} area @param {Key} given @param {URLSearchParams} start @param {AbortSignal} signal */
    async function showKey(area, given, start, signal) {
      key = await completeKey(subject, given, signal);
      inputs.forEach((input, i) => input.show(key.get(subject.keys[i].name)));
      await explore(area, subject, new Map(key), start, signal);
    }
    fill(fields, ...inputs.map((input) => input.element), inputs.length === 0 && h('span', { class: 'muted' }, 'This view has no key.'),
      h('a', { class: 'definition', href: pageAddress('relation', { name: view }) }, 'Definition'));
    await showKey(area, key, start, signal);
  });

  picker.addEventListener('change', () => chooseView(picker.value, new URLSearchParams()));
  chooseView(name, parameters);
}

/** @param {unknown} error */
function showFailure(error) {
  if (complaintOf(error).code !== '42809') return showError(error);
  return h('section', { class: 'card' }, emptyState('This has no past to explore', 'Its rows come only from tables, which keep no history. Pick a stream, or a view of one.'));
}

/** @param {HTMLElement} area @param {Subject} subject @param {Key} key @param {URLSearchParams} start @param {AbortSignal} signal */
async function explore(area, subject, key, start, signal) {
  const setAddress = (/** @type {Record<string, string>} */ more) =>
    signal.aborted || window.history.replaceState(null, '', pageAddress('explore', { view: subject.name, ...keyToParameters(key), ...more }));
  setAddress({});
  const history = new History(subject, key, signal);
  const now = await history.now();
  const isWhole = key.size === subject.keys.length;
  const extent = isWhole ? await history.extent(now) : undefined;
  if (!extent) {
    const reason = key.size > 0 ? emptyState('This key has no events', 'A key has a row from its first event on. Type the start of another to see those that exist.')
      : emptyState('No events yet', 'Insert some into the stream, and come back.');
    fill(area, h('section', { class: 'card' }, reason)).ariaBusy = 'false';
    return;
  }
  const viewport = new Viewport(now, extent);
  // No window need be open now, but one is at an event.
  if (subject.dated?.endsWindow && extent.to < now) viewport.moveTo(extent.to);
  viewport.restore(start);
  // Browsers limit how often the address may change.
  let timer = 0;
  const remember = () => {
    clearTimeout(timer);
    timer = setTimeout(() => setAddress(viewport.toParameters()), 300);
  };
  if (start.has('until') || start.has('at')) setAddress(viewport.toParameters());
  showTimeline(area, history, viewport, remember);
}
