import { Fragment, h } from '../../lib/libraries.js';
import { displayName, moment } from '../format.js';
import { Card, Listing, badge, empty, failure } from '../parts.js';
import { OFTEN, SELDOM, usePoll } from '../poll.js';
import { quoteRelation } from '../quote.js';
import { Dataflow } from './dataflow.js';
import { Waiting, inputName } from './waiting.js';

/**
 * @import { ComponentChildren } from 'preact'
 * @import { DatabaseObject } from '../object-list.js'
 * @import { Field } from '../parts.js'
 */

/** @type {Field[]} */
const COLUMNS = [
  { title: 'Name', cell: (row) => row.column_name },
  { title: 'Type', cell: (row) => row.data_type, class: 'muted' },
];

/** @type {Field[]} */
const INPUTS = [
  { title: 'Input', cell: inputName, class: 'prose' },
  { title: 'Watermark', cell: (row) => [moment(row.watermark), ' ', row.holding === 't' && badge('plain', 'holding')] },
];

/** @param {{object: DatabaseObject}} props */
function Definition({ object }) {
  const { tables: [columns, statements], error } = usePoll('definition', { object, period: SELDOM });
  return h(Fragment, null,
    h(Card, { title: 'Definition' }, failure(error), statements && h('pre', null, statements.map((row) => Object.values(row).at(-1)).join('\n'))),
    object.kind !== 'sink' && h(Card, { title: 'Columns' }, h(Listing, { label: 'Columns', fields: COLUMNS, rows: columns, none: 'It has none.' })));
}

/** What a materialized view or sink is doing. @param {{object: DatabaseObject, children?: ComponentChildren}} props */
function Activity({ object, children }) {
  const { tables: [nodes, watermarks], error, at } = usePoll('dataflow', { object, period: OFTEN });
  return h(Fragment, null,
    failure(error),
    h('div', { class: 'halves' },
      h(Card, { title: 'Dataflow' }, nodes?.length ? h(Dataflow, { nodes, at }) : empty(nodes ? 'It is not running.' : 'Loading…')),
      h('div', { class: 'page' },
        h(Waiting, { watermarks }),
        h(Card, { title: 'Inputs' }, h(Listing, { label: 'Inputs', fields: INPUTS, rows: watermarks, none: 'None has a watermark.' })),
        children)));
}

/** @param {{object: DatabaseObject, onQuery: (sql: string) => void}} props */
export function ObjectPage({ object, onQuery }) {
  const select = `SELECT * FROM ${quoteRelation(object)}`, definition = h(Definition, { object });
  return h('div', { class: 'page' },
    h('header', { class: 'heading' },
      h('h1', null, displayName(object)), badge('plain', object.kind),
      object.kind !== 'sink' && h('span', { class: 'actions' },
        h('button', { onClick: () => onQuery(`${select} LIMIT 100;`) }, 'Preview'),
        h('button', { class: 'primary', onClick: () => onQuery(`${select} EMIT CHANGES;`) }, 'Watch live'))),
    object.kind === 'materialized view' || object.kind === 'sink' ? h(Activity, { object }, definition) : definition);
}
