// Turns rows into the lines of a time chart.
import { isNumber, isTime, secondsOf } from './values.js';

/**
 * @import { Column, Row } from '../api.js'
 * @typedef {{time: number, value: number, split: number}} Axes  indexes of columns; split is -1 for a single line
 * @typedef {{times: number[], lines: {label: string, values: (number | null)[]}[], omitted: number, overlaps: boolean}} Series
 */

const MAX_LINES = 8;

/**
 * Picks the first time and the first number, with a line for each value of the first text. Where times repeat and there is
 * no text, the first of several numbers is taken for a key. Returns nothing if there is nothing to draw.
 * @param {Column[]} columns @param {Row[]} rows
 * @returns {Axes | undefined}
 */
export function guessAxes(columns, rows) {
  const time = columns.findIndex(isTime), numbers = columns.flatMap((column, i) => isNumber(column) ? [i] : []);
  if (time < 0 || numbers.length === 0) return undefined;
  const split = columns.findIndex((column) => !isTime(column) && !isNumber(column));
  if (split < 0 && numbers.length > 1 && new Set(rows.map((row) => row[time])).size < rows.length) {
    return { time, split: numbers[0], value: numbers[1] };
  }
  return { time, split, value: numbers[0] };
}

/** @param {Column[]} columns @param {Row[]} rows @param {Axes} axes @returns {Series} */
export function seriesOf(columns, rows, { time, value, split }) {
  const groups = Map.groupBy(rows, (row) => split < 0 ? columns[value].name : row[split] ?? 'NULL');
  // The longest lines are drawn, in the order of their labels so that they keep their colours.
  const labels = [...groups].sort(([, a], [, b]) => b.length - a.length).slice(0, MAX_LINES).map(([label]) => label).sort();
  let overlaps = false;
  const points = labels.map((label) => {
    /** @type {Map<number, number>} */
    const byTime = new Map();
    for (const row of groups.get(label) ?? []) {
      const x = secondsOf(row[time]), y = Number(row[value] ?? NaN);
      overlaps ||= byTime.has(x);
      if (Number.isFinite(x) && Number.isFinite(y)) byTime.set(x, y);
    }
    return byTime;
  });
  const times = [...new Set(points.flatMap((byTime) => [...byTime.keys()]))].sort((a, b) => a - b);
  const lines = labels.map((label, i) => ({ label, values: times.map((x) => points[i].get(x) ?? null) }));
  return { times, lines, omitted: groups.size - labels.length, overlaps };
}
