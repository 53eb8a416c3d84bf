import { h, useState } from '../../lib/libraries.js';
import { count } from '../format.js';
import { comparerOf, isNumber, isTime } from './values.js';

/**
 * @import { Row } from '../api.js'
 * @import { Result } from './result.js'
 * @typedef {{column: number, sign: number}} Order
 */

const PAGE_ROWS = 100;
const SHOWN_CHARACTERS = 2000;

/**
 * A live result has its newest rows first. One with changes is sorted in full, so that a row keeps its place when it is updated.
 * @param {Result} result @param {Row[]} rows @param {Order | undefined} chosen
 */
function inOrder({ columns, isContinuous, hasChanges }, rows, chosen) {
  const time = columns.findIndex(isTime), byTime = isContinuous && time >= 0;
  const orders = [
    ...chosen ? [chosen] : [],
    ...byTime ? [{ column: time, sign: -1 }] : [],
    ...hasChanges ? columns.map((_, column) => ({ column, sign: 1 })) : [],
  ];
  const comparers = columns.map(comparerOf);
  return (isContinuous && !byTime ? rows.toReversed() : rows).toSorted((a, b) => {
    for (const { column, sign } of orders) {
      const difference = comparers[column](a[column], b[column]);
      if (difference) return sign * difference;
    }
    return 0;
  });
}

/** @param {string | null} value */
function cell(value) {
  if (value === null) return h('span', { class: 'null' }, 'NULL');
  return value.length > SHOWN_CHARACTERS ? `${value.slice(0, SHOWN_CHARACTERS)}…` : value;
}

/** @param {{result: Result, rows: Row[]}} props */
export function Grid({ result, rows }) {
  const [order, setOrder] = useState(/** @type {Order | undefined} */ (undefined));
  const [limit, setLimit] = useState(PAGE_ROWS);
  const classes = result.columns.map((column) => isNumber(column) ? 'number' : undefined);

  const headings = result.columns.map(({ name, type }, column) => {
    const sign = order?.column === column ? order.sign : 0;
    const onClick = () => setOrder(sign < 0 ? undefined : { column, sign: sign ? -1 : 1 });
    return h('th', { scope: 'col', class: classes[column], 'aria-sort': sign > 0 ? 'ascending' : sign < 0 ? 'descending' : undefined },
      h('button', { onClick, title: type }, name));
  });
  const lines = inOrder(result, rows, order).slice(0, limit).map((row) =>
    h('tr', null, row.map((value, column) => h('td', { class: classes[column] }, cell(value)))));

  return h('div', { class: 'scroll grid', tabIndex: 0, role: 'group', 'aria-label': 'Rows' },
    h('table', null, h('thead', null, h('tr', null, headings)), h('tbody', null, lines)),
    rows.length > limit && h('button', { class: 'more', onClick: () => setLimit(4 * limit) }, `Show more than ${count(limit)} rows`));
}
