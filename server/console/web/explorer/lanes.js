// One row of the timeline for each feature, and for each kind of event.

import { fill, h, refill } from '../dom.js';
import { counted, duration, tickLabel } from '../format.js';
import { isInteger, isNumber, showValue } from '../table.js';
import { intervalSeconds } from '../time.js';
import { eventBins } from './history.js';
import { Plot, stairs } from './plot.js';

/** @import {Value} from '../api.js' */
/** @import {Counts, Step} from './history.js' */
/** @import {Scale} from './plot.js' */
/** @import {Range} from './statements.js' */
/** @import {Subject} from './subject.js' */

const [booleanOID, intervalOID] = [16, 1186];
/** The OIDs of date, timestamp and timestamptz, whose values never recur, so that a colour for each would say nothing. */
const timeOIDs = [1082, 1114, 1184];
/** The seconds between the ticks of an interval's axis. */
const roundSeconds = [0.001, 0.01, 0.1, 1, 5, 15, 60, 300, 900, 3600, 10800, 21600, 43200, ...[1, 2, 5, 10, 30, 100, 300, 1e3, 1e4, 1e5].map((days) => days * 86400)];
const colours = 6;

/** @param {number} value */
const wholeLabel = (value) => (Number.isInteger(value) ? tickLabel(value) : '');

/** @param {string} name @param {HTMLElement} value @param {HTMLElement[]} picture */
function lane(name, value, ...picture) {
  return h('div', { class: 'lane' }, h('div', { class: 'label' }, h('span', { class: 'name', title: name }, name), value), h('div', { class: 'picture', 'aria-hidden': 'true' }, ...picture));
}

/** A quantity is a line. Anything else is a band, cut wherever the value changes. */
export class FeatureLane {
  #value = h('span', { class: 'value' });
  #dot = h('div', { class: 'dot', hidden: true });
  #band = h('div', { class: 'band' });
  /** @type {Scale} */
  #scale = [0, 1];
  /** @type {Value[] | undefined} */
  #row;
  #plot;
  #feature;
  #asBars;

  /** @param {Subject['features'][number]} feature @param {number} index @param {boolean} asBars @param {AbortSignal} signal */
  constructor(feature, index, asBars, signal) {
    this.#feature = feature;
    this.#asBars = asBars;
    const look = { paths: stairs, ink: asBars ? 0.4 : 0.03 };
    if (isNumber(feature)) this.#plot = new Plot({ ...look, label: isInteger(feature) ? wholeLabel : tickLabel }, signal);
    if (feature.oid === intervalOID) this.#plot = new Plot({ ...look, label: duration, steps: roundSeconds }, signal);
    this.element = lane(feature.name, this.#value, this.#plot?.element ?? this.#band, this.#dot);
    this.element.style.setProperty('--lane', `var(--hue-${index % colours})`);
    this.element.classList.toggle('banded', !this.#plot);
  }

  /** NaN, an infinity and NULL leave a gap. @param {Value[] | undefined} row */
  #quantityOf(row) {
    const text = row?.[this.#feature.position] ?? 'NaN';
    const quantity = this.#feature.oid === intervalOID && /\d/.test(text) ? intervalSeconds(text) : Number(text);
    return Math.abs(quantity) < Number.MAX_VALUE / 4 ? quantity : null;
  }

  /** @param {Range} range @param {Step[]} steps */
  showSteps(range, steps) {
    if (!this.#plot) return this.#showBand(range, steps);
    const values = steps.map(({ row }) => this.#quantityOf(row));
    this.#scale = scaleOf([...values.filter((value) => value !== null), ...(this.#asBars ? [0] : [])]);
    this.#plot.show(range, steps.map(({ time }) => time), values, this.#scale);
    this.#placeDot();
  }

  /** @param {Range} range @param {Step[]} steps */
  #showBand({ from, to }, steps) {
    const valueOf = (/** @type {Step | undefined} */ step) => step?.row?.[this.#feature.position] ?? null;
    const changes = steps.filter((step, i) => valueOf(step) !== valueOf(steps[i - 1]));
    const percent = (/** @type {number} */ time) => (100 * (Math.min(to, Math.max(from, time)) - from)) / (to - from);
    const roomForText = (100 * 40) / this.#band.clientWidth;
    fill(this.#band, ...changes.map((step, i) => {
      const [value, left, right] = [valueOf(step), percent(step.time), percent(changes[i + 1]?.time ?? to)];
      if (value === null) return null;
      const piece = h('span', {}, right - left > roomForText && this.#spell(value.slice(0, 200)));
      Object.assign(piece.style, { left: `${left}%`, width: `${right - left}%` });
      piece.style.setProperty('--piece', `var(${this.#colourOf(value)})`);
      return piece;
    }));
  }

  /** @param {string} value */
  #colourOf(value) {
    if (this.#feature.oid === booleanOID) return value === 't' ? '--lane' : '--faint';
    return timeOIDs.includes(this.#feature.oid) ? '--lane' : `--hue-${hash(value) % colours}`;
  }

  /** @param {Value} value */
  #spell(value) {
    return value !== null && this.#feature.oid === booleanOID ? String(value === 't') : showValue(value);
  }

  /** @param {Value[] | undefined} row That at the cursor. */
  showRow(row) {
    const value = row?.[this.#feature.position];
    refill(this.#value, value === undefined ? h('span', { class: 'muted' }, '–') : this.#spell(value));
    this.#value.title = value ?? '';
    // The type stays small once it has had to be, or it would jump about during a drag.
    if (value && value.length > 14) this.#value.classList.add('long');
    this.#row = row;
    this.#placeDot();
  }

  #placeDot() {
    const [quantity, [low, high]] = [this.#plot && this.#quantityOf(this.#row), this.#scale];
    this.#dot.hidden = quantity == null;
    this.#dot.style.bottom = `${100 * Math.min(1, Math.max(0, ((quantity ?? 0) - low) / (high - low)))}%`;
  }
}

/** Starts from zero, unless that would flatten the line. @param {number[]} values @returns {Scale} */
function scaleOf(values) {
  if (values.length === 0) return [0, 1];
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const low = least > 0 && least <= most / 2 ? 0 : least;
  // The library never finishes placing ticks that are too close for a float to tell apart.
  const margin = Math.max(most - low || Math.abs(most) || 1, Math.abs(most) * 1e-9, 1e-12) * 0.15;
  return [low - margin, most + margin];
}

/** @param {string} text */
const hash = (text) => [...text.slice(0, 200)].reduce((sum, c) => (sum * 31 + c.charCodeAt(0)) % 65521, 0);

export class EventLane {
  #total = h('span', { class: 'total' });
  #plot;

  /** @param {string} name @param {AbortSignal} signal */
  constructor(name, signal) {
    this.#plot = new Plot({ paths: uPlot.paths.bars?.({ size: [1, 2, 2] }), ink: 1, label: (root) => (root > 0 ? wholeLabel(root * root) : '') }, signal);
    this.element = lane(name, this.#total, this.#plot.element);
    this.element.classList.add('events');
  }

  /** @param {Range} range @param {Counts} counts */
  showCounts(range, counts) {
    // Square roots keep a lone event in sight beside a burst.
    const heights = counts.map(({ count }) => Math.sqrt(count));
    this.#plot.show(range, counts.map(({ time }) => time), heights, [0, 1.3 * Math.max(1, ...heights)]);
    refill(this.#total, counted(counts.reduce((sum, { count }) => sum + count, 0), 'event'));
    this.#total.title = `Each bar counts the events of ${duration((range.to - range.from) / eventBins / 1e6)}`;
  }
}
