// What the table and the chart make of values, which come in PostgreSQL's text forms.

/** @import { Column } from '../api.js' */

/** @param {Column} column */
export const isNumber = ({ type }) => /^(smallint|integer|bigint|real|double precision|numeric(\(.*\))?)$/.test(type);

/** @param {Column} column */
export const isTime = ({ type }) => /^(date|timestamp.*zone)$/.test(type);

/** Returns the seconds since 1970, taking a time with no zone as UTC, or NaN. @param {string | null} text */
export function secondsOf(text) {
  const [, day, time = '00:00:00', hours = '+00', minutes = ':00'] = /^(\d{4}-\d\d-\d\d)(?: ([\d:.]+))?([+-]\d\d)?(:\d\d)?$/.exec(text ?? '') ?? [];
  return day ? Date.parse(`${day}T${time}${hours}${minutes}`) / 1000 : NaN;
}

/** Returns how to order a column's values, with NULL last. @param {Column} column */
export function comparerOf(column) {
  const numeric = isNumber(column);
  return (/** @type {string | null} */ a, /** @type {string | null} */ b) => {
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    return (numeric && Number(a) - Number(b)) || Number(a > b) - Number(a < b);
  };
}
