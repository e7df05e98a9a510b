// Spells quantities for a glance. Values from a user's rows are never rounded: see table.js.

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

/** @param {number} x */
export const roughly = (x) => compact.format(x);

const precise = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 5 });
const scientific = new Intl.NumberFormat('en', { notation: 'scientific', maximumSignificantDigits: 2 });

/** Spells a tick of an axis, in about six characters. @param {number} x */
export const tickLabel = (x) => (x !== 0 && (Math.abs(x) >= 1e15 || Math.abs(x) < 1e-3) ? scientific : precise).format(x);

/** @param {string | number | null} count */
export const grouped = (count) => BigInt(count ?? 0).toLocaleString('en');

/** @param {string | number | null} count @param {string} noun */
export const counted = (count, noun) => `${grouped(count)} ${noun}${Number(count) === 1 ? '' : 's'}`;

/** @param {number} amount @param {[string, number][]} units From the largest. */
function inUnits(amount, units) {
  const [name, size] = units.find(([, size]) => Math.abs(amount) >= size) ?? units[units.length - 1];
  return `${Number((amount / size).toPrecision(3))} ${name}`;
}

/** @param {string | null} bytes */
export const size = (bytes) => inUnits(Number(bytes), [['TiB', 2 ** 40], ['GiB', 2 ** 30], ['MiB', 2 ** 20], ['KiB', 2 ** 10], ['B', 1]]);

/** A view with the key of its input reads that in place. @param {string | null} bytes */
export const viewSize = (bytes) => (Number(bytes) > 0 ? size(bytes) : 'no extra storage');

/** @param {number} seconds */
export const duration = (seconds) => (seconds === 0 ? '0 s' : inUnits(seconds, [['d', 86400], ['h', 3600], ['min', 60], ['s', 1], ['ms', 0.001]]));

/** @param {number | undefined} rows */
export const rate = (rows) => `${rows === undefined ? '–' : roughly(rows)} rows/s`;

/** @param {import('./api.js').Row} connector */
export function lag({ lag, lag_unit: unit }) {
  if (lag === null) return 'unknown';
  if (unit === 'milliseconds') return duration(Number(lag) / 1000);
  return unit === 'bytes' ? size(lag) : counted(lag, 'record');
}
