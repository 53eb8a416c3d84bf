// Pieces that every page uses. Preact makes text nodes of strings, so data is never read as markup.
import { h } from '../lib/libraries.js';
import { displayName } from './format.js';

/**
 * @import { ComponentChildren } from 'preact'
 * @import { NamedRow, Report } from './api.js'
 * @typedef {{title: string, cell: (row: NamedRow) => ComponentChildren, class?: string}} Field
 */

/** @param {{schema: string | null, name: string | null}} object */
export const objectAddress = ({ schema, name }) => `#object/${encodeURIComponent(`${schema}`)}/${encodeURIComponent(`${name}`)}`;

/** @param {{schema: string | null, name: string | null}} object */
export const objectLink = (object) => h('a', { href: objectAddress(object) }, displayName(object));

/** @param {{title: string, aside?: ComponentChildren, children?: ComponentChildren}} props */
export function Card({ title, aside, children }) {
  return h('section', { class: 'card' }, h('header', null, h('h2', null, title), aside), children);
}

/** @param {string} text */
export const empty = (text) => h('p', { class: 'empty' }, text);

/** @param {'good' | 'warning' | 'bad' | 'plain'} tone @param {ComponentChildren} text */
export const badge = (tone, text) => h('span', { class: `badge ${tone}` }, text);

/** An error or notice, with all that the server says of it. @param {{report: Report, tone: 'bad' | 'warning' | 'plain', place?: string}} props */
export function Message({ report, tone, place }) {
  const particulars = [['Detail', report.detail], ['Hint', report.hint], ['Where', report.where]].filter(([, text]) => text);
  return h('div', { class: `message ${tone}`, role: tone === 'bad' ? 'alert' : 'status' },
    h('p', null,
      tone === 'bad' && report.code && h('code', { title: 'SQLSTATE' }, report.code),
      h('strong', null, report.message),
      place && h('span', { class: 'muted' }, place)),
    particulars.map(([label, text]) => h('p', null, `${label}: ${text}`)));
}

/** @param {Report | undefined} error */
export const failure = (error) => error && h(Message, { report: error, tone: 'bad' });

/** A table of what has been polled. @param {{label: string, fields: Field[], rows?: NamedRow[], none: string}} props */
export function Listing({ label, fields, rows, none }) {
  if (!rows?.length) return empty(rows ? none : 'Loading…');
  return h('div', { class: 'scroll', tabIndex: 0, role: 'group', 'aria-label': label },
    h('table', null,
      h('thead', null, h('tr', null, fields.map((field) => h('th', { class: field.class, scope: 'col' }, field.title)))),
      h('tbody', null, rows.map((row) => h('tr', null, fields.map((field) => h('td', { class: field.class }, field.cell(row))))))));
}
