import { h, useState } from '../lib/libraries.js';
import { displayName } from './format.js';
import { empty, objectAddress } from './parts.js';

/** @typedef {{schema: string, name: string, kind: string}} DatabaseObject */

const TITLES = { stream: 'Streams', table: 'Tables', 'materialized view': 'Materialized views', view: 'Views', sink: 'Sinks' };

/** With more objects than this, the list has a filter. */
const FEW = 12;

/** @param {{objects: DatabaseObject[], address: string}} props */
export function ObjectList({ objects, address }) {
  const [filter, setFilter] = useState('');
  const matches = objects.filter((object) => displayName(object).toLowerCase().includes(filter.toLowerCase()));
  const byKind = Object.groupBy(matches, (object) => object.kind);

  /** @param {DatabaseObject} object */
  const item = (object) => {
    const href = objectAddress(object), name = displayName(object);
    return h('li', { key: href }, h('a', { href, title: name, 'aria-current': href === address ? 'page' : undefined }, name));
  };
  /** @param {Event} event */
  const onInput = (event) => setFilter(/** @type {HTMLInputElement} */ (event.target).value);

  return h('nav', { class: 'objects', 'aria-label': 'Objects' },
    (objects.length > FEW || filter) && h('input', { type: 'search', placeholder: 'Filter', 'aria-label': 'Filter objects', onInput }),
    Object.entries(TITLES).map(([kind, title]) => byKind[kind] &&
      h('section', { key: kind }, h('h2', null, title), h('ul', null, byKind[kind].map(item)))),
    matches.length === 0 && empty(filter ? 'Nothing matches.' : 'Streams, tables and views appear here as you create them.'));
}
