// Decides when to ask the server again.

import { showError } from './complaint.js';
import { fill, refill } from './dom.js';

/**
 * Repeats some work while the page is in sight. Slow work is repeated less often, to leave the server to its clients.
 * @param {AbortSignal} signal
 * @param {Element} trouble Shows why the latest try failed.
 * @param {() => Promise<void>} work
 */
export async function poll(signal, trouble, work) {
  for (let first = true; !signal.aborted; first = false) {
    const began = performance.now();
    try {
      if (first || !document.hidden) await work();
      fill(trouble);
    } catch (error) {
      if (!signal.aborted) refill(trouble, showError(error));
    }
    await new Promise((resolve) => setTimeout(resolve, Math.max(1000, 4 * (performance.now() - began))));
  }
}

/**
 * Returns a function that asks for some work to be done soon. The work runs once at a time, and requests that come
 * meanwhile share the next run, so a drag shows values as fast as the server gives them and builds no queue.
 * @param {() => Promise<void>} work It must not fail.
 */
export function coalesced(work) {
  /** @type {Promise<void> | undefined} */
  let waiting;
  let last = Promise.resolve();
  return () => {
    waiting ??= last = last.then(() => {
      waiting = undefined;
      return work();
    });
    return waiting;
  };
}
