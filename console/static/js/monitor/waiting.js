import { h } from '../../lib/libraries.js';
import { moment } from '../format.js';
import { Card, empty, objectLink } from '../parts.js';

/** @import { NamedRow } from '../api.js' */

/** @param {NamedRow} row of streamsql.watermarks */
export const inputName = ({ input, partition }) => partition ? `${input} (${partition})` : input;

/** The server's reasons. @param {{watermarks?: NamedRow[], namesViews?: boolean}} props */
export function Waiting({ watermarks, namesViews }) {
  const held = watermarks?.filter((row) => row.reason && row.holding === 't');
  /** @param {NamedRow} row */
  const item = (row) => h('li', null,
    h('p', null, namesViews && [objectLink({ schema: row.schema, name: row.view }), ': '], row.reason),
    h('p', { class: 'muted' }, `Watermark of ${inputName(row)}: ${moment(row.watermark)} · next close: ${moment(row.next_close)}`));
  return h(Card, { title: 'Why has my window not closed?' },
    held?.length ? h('ul', { class: 'reasons' }, held.map(item)) : empty(held ? 'No window is waiting for a watermark.' : 'Loading…'));
}
