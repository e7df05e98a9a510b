// Reads what there is to plot for one key.

import { complaintOf, query, Refusal } from '../api.js';
import { identifier } from '../quote.js';
import { minute, parseTime } from '../time.js';
import { adjacentEvent, eventCounts, eventExtent, readAt, readAtEach, readDated } from './statements.js';

/** @import {Value} from '../api.js' */
/** @import {Range} from './statements.js' */
/** @import {Dated, Key, Subject} from './subject.js' */

/** A row holds from its time until the next step's. With no row, the key has none then. @typedef {{time: number, row?: Value[]}} Step */
/** @typedef {{time: number, count: number}[]} Counts */

/** Both kinds of sample together must fit in one result, of 1,000 rows. */
const mostEvenSamples = 480;
const fewestSamples = 30;
export const eventBins = 480;
const budgetMilliseconds = 700;

const tooLarge = () => new Refusal({ severity: 'ERROR', message: 'the values are too large to plot', hint: 'Explore a plain view that leaves out the largest columns.' });

export class History {
  /** Some plain views cost a scan for each sample. So the first read takes few, and each sizes the next. */
  #samples = fewestSamples;
  /** The earliest time that the view's retention can answer. */
  #floor = -Infinity;
  isRough = false;

  /** @param {Subject} subject @param {Key} key @param {AbortSignal} signal */
  constructor(subject, key, signal) {
    this.subject = subject;
    this.key = key;
    this.signal = signal;
  }

  async now() {
    const [{ rows }] = await query(['SELECT now()'], this.signal);
    return parseTime(rows[0][0]);
  }

  /** The times of the key's first and last events. @param {number} now @returns {Promise<Range | undefined>} */
  async extent(now) {
    const { name, dated, events } = this.subject;
    const expressions = new Map([...this.key.keys()].map((column) => [column, [identifier(column)]]));
    const among = events.length === 0 && dated ? [{ name, time: dated.column, expressions }] : events;
    const results = await query(among.map((each) => eventExtent(each, this.key)), this.signal);
    const times = results.flatMap(({ rows }) => rows[0].map(parseTime)).filter(Number.isFinite);
    // A window is no longer open at its end, and the cursor starts at the last of these times.
    const beforeEnd = events.length === 0 && dated?.endsWindow ? 1 : 0;
    if (times.length > 0) return { from: Math.min(...times) - beforeEnd, to: Math.max(...times) - beforeEnd };
    if (dated) return undefined;
    // With no event to go by, look ever further back for a time at which the key had no row.
    const probes = Array.from({ length: 26 }, (_, i) => now - minute * (2 ** i - 1)).reverse();
    const first = (await this.#sample(probes))?.findIndex((step) => step.row) ?? 0;
    return first < 0 ? undefined : { from: Math.max(probes[Math.max(0, first - 1)], this.#floor), to: now };
  }

  /** @param {Range} range @returns {Promise<Counts[]>} */
  async eventCounts(range) {
    const length = Math.ceil((range.to - range.from + 1) / eventBins);
    const results = await query(this.subject.events.map((events) => eventCounts(events, this.key, range, length)), this.signal);
    return results.map(({ rows }) => rows.map(([time, count]) => ({ time: parseTime(time), count: Number(count) })));
  }

  /** The time of the nearest event before or after a time, or NaN. @param {number} time @param {boolean} later */
  async adjacentEvent(time, later) {
    const results = await query(this.subject.events.map((events) => adjacentEvent(events, this.key, time, later)), this.signal);
    const times = results.flatMap(({ rows }) => rows.flat().map(parseTime)).filter(Number.isFinite).sort((a, b) => a - b);
    return times.at(later ? 0 : -1) ?? NaN;
  }

  /**
   * Gives nothing if the key has several rows at once, which no line can show.
   * @param {Range} range @param {number[]} eventTimes Values jump at these, so they are sampled too.
   */
  async steps(range, eventTimes) {
    if (this.subject.dated && !this.subject.isPlain) return this.#datedSteps(this.subject.dated, range);
    const count = this.#samples;
    // Samples keep their places as a live range moves on, or the lines would shimmer.
    const gap = Math.ceil((range.to - range.from) / count);
    const even = Array.from({ length: count }, (_, i) => (Math.ceil(range.from / gap) + i) * gap).filter((time) => time < range.to);
    const times = [...new Set([range.from, ...even, ...(eventTimes.length <= count ? eventTimes : []), range.to])].sort((a, b) => a - b);
    const began = performance.now();
    const steps = await this.#sample(times);
    const affordable = Math.floor((times.length * budgetMilliseconds) / (performance.now() - began));
    this.#samples = Math.max(fewestSamples, Math.min(mostEvenSamples, affordable));
    this.isRough = this.#samples > 2 * count;
    return steps;
  }

  /** @param {number[]} times @returns {Promise<Step[] | undefined>} */
  async #sample(times) {
    try {
      const [{ rows, more }] = await query([readAtEach(this.subject, this.key, times.filter((time) => time >= this.#floor))], this.signal);
      const byTime = new Map(rows.map((row) => [parseTime(row[row.length - 1]), row]));
      if (byTime.size < rows.length) return undefined;
      if (more) throw tooLarge();
      return times.map((time) => ({ time, row: byTime.get(time) }));
    } catch (error) {
      this.#raiseFloor(error);
      return this.#sample(times);
    }
  }

  /** Learns from a refusal how far back the view goes, or throws it on. @param {unknown} error */
  #raiseFloor(error) {
    const floor = parseTime(/earliest time that it can answer is (.*)\./.exec(complaintOf(error).detail ?? '')?.[1] ?? null);
    if (!(floor > this.#floor)) throw error;
    this.#floor = floor;
  }

  /** @param {Dated} dated @param {Range} range @returns {Promise<Step[]>} */
  async #datedSteps(dated, range) {
    const length = Math.ceil((range.to - range.from + 1) / (2 * mostEvenSamples));
    const edge = Math.max(this.#floor, dated.endsWindow ? range.to : range.from);
    if (this.#floor > range.to) return [];
    try {
      const [inside, outside] = await query([readDated(this.subject.name, dated, this.key, range, length), readAt(this.subject, this.key, edge)], this.signal);
      if (inside.more) throw tooLarge();
      const atEdge = outside.more ? [] : outside.rows.slice(-1);
      const rows = dated.endsWindow ? [...inside.rows, ...atEdge] : [...atEdge, ...inside.rows];
      const steps = rows.map((row) => ({ time: parseTime(row[dated.position]), row }));
      return dated.endsWindow ? windowSteps(steps, dated, length) : [...steps, { time: range.to, row: rows.at(-1) }];
    } catch (error) {
      this.#raiseFloor(error);
      return this.#datedSteps(dated, range);
    }
  }
}

/**
 * Gives each window the time for which it is the next to end. Gaps too short to see are closed.
 * @param {Required<Step>[]} ends @param {Dated} dated @param {number} shortestGap @returns {Step[]}
 */
function windowSteps(ends, { startPosition }, shortestGap) {
  const previousEnd = (/** @type {number} */ i) => ends[i - 1]?.time ?? -Infinity;
  const leastLength = Math.min(eventBins * shortestGap, ...ends.map(({ time }, i) => time - previousEnd(i)));
  return ends.flatMap(({ time, row }, i) => {
    const start = startPosition < 0 ? time - leastLength : parseTime(row[startPosition]);
    const steps = start - previousEnd(i) > 2 * shortestGap ? [...(i > 0 ? [{ time: previousEnd(i) }] : []), { time: start, row }] : [{ time: previousEnd(i), row }];
    return i < ends.length - 1 ? steps : [...steps, { time }];
  });
}
