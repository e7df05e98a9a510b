// The small signs of how a thing is doing, which the lineage and its own page share.

import { h, svg } from './dom.js';
import { roughly } from './format.js';

/** @import {Row} from './api.js' */

/** @param {Row} connector */
export function stateBadge({ state, last_error: error }) {
  const tone = { running: 'good', retrying: 'warning', failed: 'bad' }[String(state)] ?? '';
  return h('span', { class: `badge ${tone}`, title: state !== 'running' && error }, state);
}

/** @param {Row} backfill */
export function backfillProgress({ version, rows_done: done, rows_total: total }) {
  const percent = Math.floor((100 * Number(done)) / Math.max(1, Number(total)));
  return h('div', { class: 'backfill' },
    h('span', {}, `Backfilling v${version}: ${percent}% of ${roughly(Number(total))} rows`), h('progress', { max: 100, value: percent, 'aria-label': 'Backfill' }));
}

/** @param {number[]} rates */
export function sparkline(rates) {
  const top = Math.max(...rates);
  const points = rates.map((rate, i) => `${i / (rates.length - 1)},${(1 - rate / top).toFixed(3)}`);
  return top > 0 && rates.length > 1 && svg('svg', { class: 'sparkline', viewBox: '0 0 1 1', preserveAspectRatio: 'none', 'aria-hidden': 'true' }, svg('polyline', { points: points.join(' ') }));
}
