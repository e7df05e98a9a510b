// Times are whole microseconds since 1970, in UTC. A number holds them exactly from 1685 to 2255.

export const millisecond = 1000;
export const second = 1000 * millisecond;
export const minute = 60 * second;
export const hour = 60 * minute;
export const day = 24 * hour;

export const earliestTime = Date.parse('0001-01-01T00:00:00Z') * millisecond;
export const latestTime = Date.parse('9999-12-31T00:00:00Z') * millisecond;

const timestamp = /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d)(?:(:\d\d)(?:\.(\d{1,6}))?)?)?\s*(?:Z|UTC|([+-]\d\d)(?::?(\d\d))?)?$/i;

/** A time with no zone is in UTC. Anything else, such as infinity, gives NaN. @param {string | null} text */
export function parseTime(text) {
  const [, date, clock = '00:00', seconds = ':00', fraction = '', zone = '+00', zoneMinutes = '00'] = timestamp.exec(text?.trim() ?? '') ?? [];
  // Date.parse takes 30 February for a day in March.
  if (new Date(date).getUTCDate() !== Number(date?.slice(-2))) return NaN;
  return Date.parse(`${date}T${clock}${seconds}${zone}:${zoneMinutes}`) * millisecond + Number(fraction.padEnd(6, '0'));
}

/** @param {number} time */
export function formatTime(time) {
  const seconds = Math.floor(time / second);
  const fraction = String(Math.max(0, time - seconds * second)).padStart(6, '0').replace(/0+$/, '');
  return new Date(seconds * 1000).toISOString().slice(0, 19).replace('T', ' ') + (fraction && `.${fraction}`);
}

/** @param {number} time */
export const timeLiteral = (time) => `'${formatTime(time)}+00'`;

/** Returns the longest round length that is no longer than a given one. @param {number} length */
export function roundLength(length) {
  const lengths = [day, hour, 10 * minute, minute, 10 * second, second, 100 * millisecond, 10 * millisecond, millisecond];
  return lengths.find((round) => round <= length) ?? 1;
}

/** Reads an interval as PostgreSQL writes it, and gives seconds. @param {string} text */
export function intervalSeconds(text) {
  const count = (/** @type {string} */ unit) => Number(new RegExp(`([+-]?\\d+) ${unit}`).exec(text)?.[1] ?? 0);
  const [, sign = '', hours = 0, minutes = 0, seconds = 0] = /([+-]?)(\d+):(\d+):([\d.]+)/.exec(text) ?? [];
  const clock = Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds);
  return (count('year') * 365.25 + count('mon') * 30 + count('day')) * 86400 + (sign === '-' ? -clock : clock);
}
