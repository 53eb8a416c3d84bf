const whole = new Intl.NumberFormat('en');
const brief = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

/** @param {string | number | null} n */
export const count = (n) => whole.format(Number(n));

/** Three digits at most, as in 12.3K. @param {number} n */
export const roughly = (n) => brief.format(Math.abs(n) < 100 ? Math.round(n * 10) / 10 : n);

/** @param {number} n @param {string} noun */
export const counted = (n, noun) => `${count(n)} ${noun}${n === 1 ? '' : 's'}`;

/** @param {number} n */
export function bytes(n) {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(n, 1)) / 3));
  return `${roughly(n / 1000 ** power)} ${['B', 'kB', 'MB', 'GB', 'TB'][power]}`;
}

/** A timestamp to the second. @param {string | null} text */
export const moment = (text) => text?.replace(/\.\d+/, '') ?? '—';

/** @param {number} milliseconds */
export const duration = (milliseconds) => milliseconds < 1000 ? `${Math.round(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;

/** @param {{schema: string | null, name: string | null}} object */
export const displayName = ({ schema, name }) => schema === 'public' ? `${name}` : `${schema}.${name}`;
