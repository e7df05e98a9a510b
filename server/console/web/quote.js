// Puts names and values into SQL so that they stay what they are, also when pasted into a terminal.

import { query } from './api.js';

/** @type {Set<string | null>} */
let keywords = new Set();

export async function learnKeywords() {
  const [{ rows }] = await query(['SELECT word FROM pg_get_keywords()']);
  keywords = new Set(rows.flat());
}

/** A terminal acts on these characters, or they change how the text around them is shown. */
const unprintable = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** @param {string} text @param {string} mark @param {string} prefix @param {string} escape */
function quoted(text, mark, prefix, escape) {
  const body = text.replaceAll(mark, mark + mark);
  if (body.search(unprintable) < 0) return mark + body + mark;
  const escaped = body.replaceAll('\\', '\\\\').replace(unprintable, (c) => escape + c.charCodeAt(0).toString(16).padStart(4, '0'));
  return prefix + mark + escaped + mark;
}

/** @param {string} name */
export function identifier(name) {
  return /^[a-z_][a-z0-9_]*$/.test(name) && !keywords.has(name) ? name : quoted(name, '"', 'U&', '\\');
}

/** The literal has no type, and so takes that of whatever it is compared with. @param {string} value */
export function literal(value) {
  return quoted(value, "'", 'E', '\\u');
}
