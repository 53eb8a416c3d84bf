import { h, useMemo, useState } from '../../lib/libraries.js';
import { counted } from '../format.js';
import { Plot } from './plot.js';
import { guessAxes, seriesOf } from './series.js';
import { isNumber, isTime } from './values.js';

/**
 * @import { Column, Row } from '../api.js'
 * @import { Axes } from './series.js'
 */

/** A chart over time, with a choice of columns. It shows nothing unless there are a time and a number. @param {{columns: Column[], rows: Row[]}} props */
export function Chart({ columns, rows }) {
  const [chosen, choose] = useState(/** @type {Axes | undefined} */ (undefined));
  const axes = useMemo(() => chosen ?? guessAxes(columns, rows), [chosen, rows]);
  const series = useMemo(() => axes && seriesOf(columns, rows, axes), [axes, rows]);
  if (!axes || !series) return null;

  /** @param {keyof Axes} axis */
  const chooser = (axis) => (/** @type {Event} */ event) => choose({ ...axes, [axis]: Number(/** @type {HTMLSelectElement} */ (event.target).value) });
  /** @param {string} label @param {keyof Axes} axis @param {(column: Column) => boolean} fits */
  const picker = (label, axis, fits) => h('label', null, label,
    h('select', { value: axes[axis], onChange: chooser(axis) },
      axis === 'split' && h('option', { value: -1 }, 'nothing'),
      columns.map((column, i) => fits(column) && h('option', { value: i }, column.name))));

  return h('div', { class: 'chart' },
    h('div', { class: 'axes' },
      picker('Plot', 'value', isNumber), picker('over', 'time', isTime), picker('by', 'split', (column) => !isTime(column)),
      series.omitted > 0 && h('span', null, `${counted(series.omitted, 'more line')} not drawn.`),
      series.overlaps && h('span', null, 'Of rows with the same time, only the last is drawn.')),
    h(Plot, { series, title: `${columns[axes.value].name} over ${columns[axes.time].name}: ${counted(series.times.length, 'time')}` }));
}
