// Finds keys, and carries one in the page's address.

import { query } from '../api.js';
import { keysLike } from './statements.js';

/** @import {Key, Subject} from './subject.js' */

const suggested = 10;

/**
 * Suggests values for one key column that go with those before it. A key may have had a row once and have none now,
 * so where the view has no suggestion its events are asked.
 * @param {Subject} subject @param {Key} key @param {number} index @param {string} prefix @param {AbortSignal} signal
 */
export async function suggestValues(subject, key, index, prefix, signal) {
  const column = subject.keys[index];
  const before = new Map([...key].slice(0, index));
  for (const among of [subject, ...subject.events.filter((events) => events.expressions.has(column.name))]) {
    const [{ rows }] = await query([keysLike(among, column, before, prefix, suggested)], signal);
    if (rows.length > 0) return rows.flat();
  }
  return [];
}

/** Gives each column that has no value the first that is suggested, as far as there is one. @param {Subject} subject @param {Key} given @param {AbortSignal} signal */
export async function completeKey(subject, given, signal) {
  /** @type {Key} */
  const key = new Map();
  for (const [index, { name }] of subject.keys.entries()) {
    const value = given.has(name) ? given.get(name) : (await suggestValues(subject, key, index, '', signal))[0];
    if (value === undefined) break;
    key.set(name, value);
  }
  return key;
}

/** @param {Key} key @returns {Record<string, string>} */
export function keyToParameters(key) {
  return Object.fromEntries([...key].map(([name, value]) => (value === null ? [`null.${name}`, ''] : [`key.${name}`, value])));
}

/** @param {URLSearchParams} parameters @returns {Key} */
export function keyFromParameters(parameters) {
  return new Map([...parameters].flatMap(([parameter, value]) => {
    const [, kind, name] = /^(key|null)\.(.*)$/s.exec(parameter) ?? [];
    return kind ? [/** @type {const} */ ([name, kind === 'key' ? value : null])] : [];
  }));
}
