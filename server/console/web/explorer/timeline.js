// One key's features over time, above its events.

import { showError } from '../complaint.js';
import { emptyState, fill, h, refill } from '../dom.js';
import { coalesced, poll } from '../pace.js';
import { keyHelp, timeControls } from './controls.js';
import { Cursor } from './cursor.js';
import { EventLane, FeatureLane } from './lanes.js';
import { Plot } from './plot.js';
import { readingAtCursor } from './reading.js';

/** @import {History} from './history.js' */
/** @import {Viewport} from './viewport.js' */

/** @param {HTMLElement} place @param {History} history @param {Viewport} viewport @param {() => void} remember Called when the user has changed the viewport. */
export function showTimeline(place, history, viewport, remember) {
  const { subject, signal } = history;
  const features = subject.features.map((feature, i) => new FeatureLane(feature, i, Boolean(subject.dated?.endsWindow) && !subject.isPlain, signal));
  const events = subject.events.map(({ name }) => new EventLane(name, signal));
  const axis = new Plot({}, signal);
  const controls = timeControls(viewport, changed);
  const cursor = new Cursor(viewport, changed, stepToEvent);
  const reading = readingAtCursor(history, viewport, (row) => features.forEach((lane) => lane.showRow(row)));
  const [trouble, outage] = [h('div'), h('div')];
  const featureLanes = h('div', {}, ...features.map((lane) => lane.element));
  const ambiguity = emptyState('This key has several rows at once', 'The view does not show what tells them apart, so they cannot be plotted. Those at the cursor are listed below.');
  ambiguity.hidden = true;
  const lanes = h('div', { class: 'lanes' }, featureLanes, ambiguity,
    h('div', { class: 'floor' }, ...events.map((lane) => lane.element), h('div', { class: 'lane axis' }, h('div'), h('div', { class: 'picture' }, axis.element))), cursor.element);
  lanes.style.setProperty('--count', String(Math.max(1, features.length)));
  fill(place, outage, trouble, h('section', { class: 'card timeline' }, controls.element, lanes, keyHelp()), reading.element);

  let plotted = '';
  const plot = coalesced(async () => {
    const { range } = viewport;
    plotted = JSON.stringify(range);
    try {
      const counts = await history.eventCounts(range);
      const eventTimes = counts.flat().map(({ time }) => time);
      for (const time of eventTimes) viewport.noteEvent(time);
      do {
        const steps = await history.steps(range, eventTimes);
        [featureLanes.hidden, ambiguity.hidden] = [!steps, Boolean(steps)];
        features.forEach((lane) => lane.showSteps(range, steps ?? []));
        events.forEach((lane, i) => lane.showCounts(range, counts[i]));
        axis.show(range, [range.from, range.to], [null, null], [0, 1]);
      } while (history.isRough);
      fill(trouble);
    } catch (error) {
      refill(trouble, showError(error));
    }
  });

  let updates = 0;
  /** @param {boolean} asked Whether the user is waiting for it. */
  async function update(asked) {
    const turn = asked ? ++updates : NaN;
    if (asked) place.ariaBusy = 'true';
    controls.update();
    lanes.style.setProperty('--at', String(cursor.update()));
    await Promise.all([reading.update(), (!asked || plotted !== JSON.stringify(viewport.range)) && plot()]);
    if (turn === updates) place.ariaBusy = 'false';
  }

  function changed() {
    remember();
    update(true);
  }

  /** Steps are taken in turn, since each starts where the last one ends. */
  let stepping = Promise.resolve();
  /** @param {boolean} later */
  function stepToEvent(later) {
    stepping = stepping.then(async () => {
      const time = await history.adjacentEvent(viewport.cursor, later);
      if (!Number.isNaN(time)) viewport.moveTo(time);
      changed();
    }).catch((error) => refill(trouble, showError(error)));
  }

  poll(signal, outage, async () => {
    if (updates === 0) return update(true);
    viewport.now = await history.now();
    if (viewport.end === undefined) await update(false);
  });
}
