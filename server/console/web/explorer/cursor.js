// The time cursor, which lies over all the lanes and is moved by pointer or keyboard.

import { h, setAttributes } from '../dom.js';
import { formatTime } from '../time.js';

/** @import {Viewport} from './viewport.js' */

export class Cursor {
  #selection = h('div', { class: 'selection', hidden: true });
  element = h('div', { class: 'cursor', role: 'slider', tabindex: 0, 'aria-label': 'Time', 'aria-valuemin': 0, 'aria-valuemax': 100, 'aria-describedby': 'cursor-keys' },
    h('div', { class: 'future' }), h('div', { class: 'needle' }), this.#selection);
  #viewport;
  #changed;

  /** @param {Viewport} viewport @param {() => void} changed @param {(later: boolean) => void} stepToEvent */
  constructor(viewport, changed, stepToEvent) {
    this.#viewport = viewport;
    this.#changed = changed;
    this.element.addEventListener('pointerdown', (event) => event.button === 0 && this.#drag(event));
    this.element.addEventListener('keydown', (event) => {
      const nudge = (/** @type {number} */ steps) => () => viewport.moveTo(viewport.timeAt(viewport.fractionAt(viewport.cursor) + steps / 200));
      const stride = event.shiftKey ? 10 : 1;
      /** @type {Record<string, (() => void) | undefined>} */
      const actions = {
        ArrowLeft: nudge(-stride), ArrowRight: nudge(stride), PageDown: nudge(-20), PageUp: nudge(20),
        Home: () => viewport.moveTo(viewport.range.from), End: () => (viewport.pin = undefined),
        '+': () => viewport.zoom(1 / 2), '=': () => viewport.zoom(1 / 2), '-': () => viewport.zoom(2),
        '[': () => stepToEvent(false), ']': () => stepToEvent(true),
      };
      // On many keyboards a bracket takes AltGr, which some systems report as Ctrl and Alt.
      if (!actions[event.key] || event.metaKey || event.ctrlKey !== event.altKey) return;
      event.preventDefault();
      actions[event.key]?.();
      changed();
    });
  }

  /** Moves the cursor or, with Shift, picks a stretch to zoom in on. @param {PointerEvent} down */
  #drag(down) {
    const viewport = this.#viewport;
    const fractionOf = (/** @type {PointerEvent} */ event) => {
      const { left, width } = this.element.getBoundingClientRect();
      return Math.min(1, Math.max(0, (event.clientX - left) / width));
    };
    const stretchTo = (/** @type {PointerEvent} */ event) => [fractionOf(down), fractionOf(event)].sort((a, b) => a - b);
    const move = (/** @type {PointerEvent} */ event) => {
      if (down.shiftKey) {
        const [left, right] = stretchTo(event);
        Object.assign(this.#selection.style, { left: `${100 * left}%`, width: `${100 * (right - left)}%` });
        this.#selection.hidden = false;
        return;
      }
      const [fraction, { from, to }] = [fractionOf(event), viewport.range];
      viewport.pin = fraction === 1 ? undefined : Math.min(to, Math.max(from, viewport.timeAt(fraction)));
      this.#changed();
    };
    const drag = new AbortController();
    const release = (/** @type {PointerEvent} */ event) => {
      drag.abort();
      this.#selection.hidden = true;
      const [left, right] = stretchTo(event);
      if (!down.shiftKey || event.type !== 'pointerup' || right - left < 0.005) return;
      viewport.show({ from: viewport.timeAt(left), to: viewport.timeAt(right) });
      this.#changed();
    };
    this.element.setPointerCapture(down.pointerId);
    this.element.addEventListener('pointermove', move, { signal: drag.signal });
    this.element.addEventListener('pointerup', release, { signal: drag.signal });
    this.element.addEventListener('pointercancel', release, { signal: drag.signal });
    move(down);
  }

  /** Returns how far across the cursor is, from 0 to 1. */
  update() {
    const { cursor } = this.#viewport;
    const fraction = Math.max(0, this.#viewport.fractionAt(cursor));
    setAttributes(this.element, { 'aria-valuenow': (100 * fraction).toFixed(1), 'aria-valuetext': `${formatTime(cursor)} UTC` });
    return fraction;
  }
}
