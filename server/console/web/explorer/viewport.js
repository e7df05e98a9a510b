// Which stretch of time is in sight, and where the cursor is in it.

import { day, earliestTime, formatTime, hour, latestTime, millisecond, minute, parseTime, roundLength, second } from '../time.js';

/** @import {Range} from './statements.js' */

const [shortestSpan, longestSpan] = [10 * millisecond, 100 * 365 * day];
const clamp = (/** @type {number} */ x, /** @type {number} */ least, /** @type {number} */ most) => Math.min(most, Math.max(least, x));

export class Viewport {
  span = hour;
  /** Without an end, the range follows the server's clock. @type {number | undefined} */
  end;
  /** Without a pin, the cursor stays at the end of the range. @type {number | undefined} */
  pin;

  /** @param {number} now @param {Range} extent The times of the first and last events. */
  constructor(now, extent) {
    this.now = now;
    this.extent = extent;
    this.showAll();
    if (this.end !== undefined) this.pin = extent.to;
  }

  get range() {
    const to = this.end ?? this.now;
    return { from: Math.max(earliestTime, to - this.span), to };
  }

  get cursor() {
    return this.pin ?? this.range.to;
  }

  /** A key whose events stopped long ago is shown up to soon after the last, and not as a sliver of the time since. */
  get #naturalEnd() {
    const { from, to } = this.extent;
    const length = Math.max(to - from, hour);
    return from <= this.now && this.now - to <= length ? undefined : Math.ceil((to + length / 20) / second) * second;
  }

  /** @param {number} time */
  noteEvent(time) {
    this.extent = { from: Math.min(this.extent.from, time), to: Math.max(this.extent.to, time) };
  }

  showAll() {
    this.end = this.#naturalEnd;
    this.span = Math.round(Math.max(this.range.to - this.extent.from, minute) * 1.03);
    this.#keepCursorInSight();
  }

  /** @param {number} span */
  showLast(span) {
    [this.span, this.end] = [span, this.#naturalEnd];
    this.#keepCursorInSight();
  }

  /** @param {Range} range */
  show({ from, to }) {
    this.span = Math.round(clamp(to - from, shortestSpan, longestSpan));
    this.end = Math.round(clamp(to, earliestTime + this.span, latestTime));
    if (this.pin !== undefined) this.pin = clamp(this.pin, this.range.from, this.range.to);
  }

  /** The cursor keeps its place on the screen. @param {number} factor */
  zoom(factor) {
    const { cursor, range: { from, to } } = this;
    const wasLive = this.end === undefined;
    this.show({ from: cursor - (cursor - from) * factor, to: cursor + (to - cursor) * factor });
    if (wasLive && this.range.to >= this.now) this.end = undefined;
  }

  goLive() {
    this.end = this.pin = undefined;
  }

  /** @param {number} time */
  moveTo(time) {
    this.pin = clamp(time, earliestTime, latestTime);
    this.#keepCursorInSight();
  }

  /** Gives a round time, as near as the eye can tell, so that the SQL is tidy. @param {number} fraction Of the way across. */
  timeAt(fraction) {
    const [{ from, to }, unit] = [this.range, roundLength(this.span / 1000)];
    return Math.round((from + (to - from) * fraction) / unit) * unit;
  }

  /** @param {number} time */
  fractionAt(time) {
    const { from, to } = this.range;
    return (time - from) / (to - from);
  }

  #keepCursorInSight() {
    const { cursor, range: { from, to } } = this;
    if (cursor < from || cursor > to) this.show({ from: cursor - this.span / 2, to: cursor + this.span / 2 });
  }

  /** @returns {Record<string, string>} */
  toParameters() {
    const time = (/** @type {number | undefined} */ t) => (t === undefined ? 'now' : formatTime(t).replace(' ', 'T'));
    return { seconds: String(this.span / second), until: time(this.end), ...(this.pin !== undefined && { at: time(this.pin) }) };
  }

  /** @param {URLSearchParams} parameters */
  restore(parameters) {
    const [span, until, at] = [Number(parameters.get('seconds')) * second, parseTime(parameters.get('until')), parseTime(parameters.get('at'))];
    if (span > 0) {
      this.pin = undefined;
      const to = Number.isNaN(until) ? this.now : until;
      this.show({ from: to - span, to });
      if (Number.isNaN(until)) this.end = undefined;
    }
    if (!Number.isNaN(at)) this.moveTo(at);
  }
}
