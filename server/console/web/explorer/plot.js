// Draws on a canvas with uPlot. All plots have the same width and the same time axis, so one cursor can cross them.

import { h } from '../dom.js';
import { second } from '../time.js';

/** @import {Range} from './statements.js' */

/** The room for a value axis. explorer.css has it as --axis. */
const axisWidth = 56;

/** The least and the greatest value to make room for. @typedef {[number, number]} Scale */

export class Plot {
  element = h('div', { class: 'plot' });
  /** @type {uPlot | undefined} */
  #chart;
  #inSight = false;
  /** @type {{range: Range, scale: Scale, data: uPlot.AlignedData} | undefined} */
  #shown;
  #look;

  /**
   * A plot is drawn only while it is in sight, since a view may have hundreds of features.
   * @param {{paths?: uPlot.Series.PathBuilder, ink?: number, label?: (value: number) => string, steps?: number[]}} look
   * With no paths, it is the time axis. The ink is the opacity at the foot of the fill. The steps are those allowed between ticks.
   * @param {AbortSignal} signal
   */
  constructor(look, signal) {
    this.#look = look;
    const sight = new IntersectionObserver((entries) => {
      this.#inSight = entries[entries.length - 1].isIntersecting;
      this.#draw();
    }, { rootMargin: '200px' });
    const size = new ResizeObserver(() => this.#chart?.setSize(this.#size()));
    sight.observe(this.element);
    size.observe(this.element);
    addEventListener('themechange', () => this.#chart?.redraw(), { signal });
    signal.addEventListener('abort', () => {
      sight.disconnect();
      size.disconnect();
      this.#chart?.destroy();
    });
  }

  /** @param {Range} range @param {number[]} times @param {(number | null)[]} values @param {Scale} scale */
  show(range, times, values, scale) {
    this.#shown = { range, scale, data: [times.map((time) => time / second), values] };
    this.#draw();
  }

  #size() {
    return { width: Math.max(this.element.clientWidth, axisWidth + 1), height: this.element.clientHeight };
  }

  #draw() {
    if (!this.#shown || !this.#inSight) return;
    if (this.#chart) this.#chart.setData(this.#shown.data);
    else this.#chart = new uPlot(this.#options(), this.#shown.data, this.element);
  }

  /** @returns {uPlot.Options} */
  #options() {
    const { paths, ink = 0, label, steps } = this.#look;
    // The style sheet hands over its colours in properties that a plot has no other use for.
    const colour = (/** @type {'color' | 'outlineColor' | 'caretColor'} */ property) => () => getComputedStyle(this.element)[property];
    const [line, rule, text] = [colour('color'), colour('outlineColor'), colour('caretColor')];
    const axis = { stroke: text, font: `11px ${getComputedStyle(this.element).fontFamily}`, ticks: { show: false } };
    const shown = () => this.#shown ?? { range: { from: 0, to: 1 }, scale: /** @type {Scale} */ ([0, 1]) };
    return {
      ...this.#size(),
      padding: [0, 0, 0, 0],
      legend: { show: false },
      cursor: { show: false },
      tzDate: (seconds) => uPlot.tzDate(new Date(seconds * 1000), 'UTC'),
      scales: { x: { range: () => [shown().range.from / second, shown().range.to / second] }, y: { range: () => shown().scale } },
      series: [{}, { paths, stroke: line, width: ink < 1 ? 1.5 : 0, fill: (chart) => fade(chart, line(), ink), points: { show: false } }],
      axes: [
        { ...axis, space: 96, size: paths ? 0 : 22, gap: 4, values: (chart, ticks, ...rest) => (paths ? [] : timeLabels(chart, ticks, rest[2])), grid: { show: Boolean(paths), stroke: rule, width: 1 } },
        { ...axis, ...(steps && { incrs: steps }), side: 1, size: axisWidth, gap: 10, space: (chart) => Math.max(18, chart.height / 5), grid: { show: false }, values: (chart, ticks) => valueLabels(chart, ticks, label) },
      ],
    };
  }
}

/** Holds each value until the next point, even if that starts a gap, where the library's own steps stop short. @type {uPlot.Series.PathBuilder} */
export function stairs(chart, series) {
  const [times, values] = [chart.data[0], chart.data[series]];
  const [stroke, fill] = [new Path2D(), new Path2D()];
  const { left, top, width, height } = chart.bbox;
  const xOf = (/** @type {number} */ time) => Math.round(Math.min(left + width + 2, Math.max(left - 2, chart.valToPos(time, 'x', true))));
  const foot = Math.min(top + height, Math.max(top, chart.valToPos(0, 'y', true)));
  for (let i = 0; i < times.length; i++) {
    const value = values[i];
    if (value == null) continue;
    const [from, y] = [xOf(times[i]), chart.valToPos(value, 'y', true)];
    const to = Math.max(xOf(times[i + 1] ?? times[i]), values[i + 1] == null ? from + 2 : from);
    if (values[i - 1] == null) stroke.moveTo(from, y);
    stroke.lineTo(from, y);
    stroke.lineTo(to, y);
    fill.rect(from, y, to - from, foot - y);
  }
  return { stroke, fill };
}

/** @param {uPlot} chart @param {string} colour As rgb(...). @param {number} ink */
function fade({ ctx, bbox }, colour, ink) {
  const gradient = ctx.createLinearGradient(0, bbox.top, 0, bbox.top + bbox.height);
  gradient.addColorStop(0, colour.replace(')', `, ${Math.max(ink, 0.26)})`));
  gradient.addColorStop(1, colour.replace(')', `, ${ink})`));
  return gradient;
}

/** Leaves out a label that the edge would cut, or that rounding has made like its neighbour. @param {uPlot} chart @param {number[]} ticks @param {(value: number) => string} [label] */
function valueLabels(chart, ticks, label = () => '') {
  if ([...chart.data[1]].every((value) => value === null)) return [];
  const labels = ticks.map((tick) => label(tick));
  const fits = (/** @type {number} */ tick) => Math.abs(chart.valToPos(tick, 'y') - chart.height / 2) < chart.height / 2 - 6;
  return labels.map((text, i) => (fits(ticks[i]) && labels.indexOf(text) === labels.lastIndexOf(text) ? text : null));
}

/** @param {uPlot} chart @param {number[]} ticks @param {number} interval In seconds. */
function timeLabels(chart, ticks, interval) {
  const halfLabel = 24;
  return ticks.map((tick) => {
    const date = new Date(Math.round(tick * 1000));
    if (chart.valToPos(tick, 'x') < halfLabel) return null;
    if (tick % 86400 !== 0) return date.toISOString().slice(11, interval >= 60 ? 16 : interval >= 1 ? 19 : 23);
    return date.toLocaleDateString('en', { timeZone: 'UTC', month: 'short', ...(interval >= 28 * 86400 ? { year: 'numeric' } : { day: 'numeric' }) });
  });
}
