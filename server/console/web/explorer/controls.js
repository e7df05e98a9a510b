// The bar above the lanes: the cursor's time, and the stretch in sight.

import { button, h } from '../dom.js';
import { day, formatTime, hour, minute, parseTime } from '../time.js';

/** @import {Viewport} from './viewport.js' */

const spans = Object.entries({ '5m': 5 * minute, '1h': hour, '24h': day, '7d': 7 * day, '30d': 30 * day });

/** @param {Viewport} viewport @param {() => void} changed */
export function timeControls(viewport, changed) {
  const acting = (/** @type {() => void} */ act) => () => {
    act();
    changed();
  };
  const time = h('input', { class: 'moment', 'aria-label': 'AS OF, in UTC', spellcheck: 'false', autocomplete: 'off' });
  time.addEventListener('input', () => time.setCustomValidity(''));
  time.addEventListener('change', () => {
    const typed = parseTime(time.value);
    time.setCustomValidity(Number.isNaN(typed) ? 'Write a time such as 2026-03-01 12:00:00.' : '');
    if (!time.reportValidity()) return;
    viewport.moveTo(typed);
    showTime();
    changed();
  });
  time.addEventListener('blur', showTime);
  function showTime() {
    time.value = formatTime(viewport.cursor);
    time.setCustomValidity('');
  }
  const live = button('Live', acting(() => (isLive() ? viewport.moveTo(viewport.cursor) : viewport.goLive())), { class: 'live' });
  const isLive = () => viewport.end === undefined && viewport.pin === undefined;
  const presets = spans.map(([label, span]) => button(label, acting(() => viewport.showLast(span))));
  return {
    element: h('div', { class: 'toolbar' },
      h('label', { class: 'as-of' }, h('b', {}, 'AS OF'), time, h('span', { class: 'muted' }, 'UTC')), live,
      h('div', { class: 'segments', role: 'group', 'aria-label': 'Time in sight' }, ...presets, button('All', acting(() => viewport.showAll()))),
      h('div', { class: 'segments' },
        button('−', acting(() => viewport.zoom(2)), { 'aria-label': 'Zoom out' }), button('+', acting(() => viewport.zoom(1 / 2)), { 'aria-label': 'Zoom in' }))),
    update() {
      if (document.activeElement !== time) showTime();
      live.ariaPressed = String(isLive());
      presets.forEach((preset, i) => (preset.ariaPressed = String(viewport.span === spans[i][1])));
    },
  };
}

export function keyHelp() {
  const keys = (/** @type {string} */ names, /** @type {string} */ meaning) => h('span', {}, ...names.split(' ').map((name) => h('kbd', {}, name)), ` ${meaning}`);
  return h('footer', { id: 'cursor-keys', class: 'keys' },
    h('span', {}, 'Drag to look back'), keys('← →', 'move'), keys('[ ]', 'previous and next event'), keys('+ −', 'zoom'), keys('Shift', 'and drag to zoom in'));
}
