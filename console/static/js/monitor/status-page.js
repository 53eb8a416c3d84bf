import { h } from '../../lib/libraries.js';
import { count, moment } from '../format.js';
import { Card, Listing, badge, failure, objectLink } from '../parts.js';
import { OFTEN, usePoll } from '../poll.js';
import { Waiting } from './waiting.js';

/**
 * @import { NamedRow } from '../api.js'
 * @import { Field } from '../parts.js'
 */

/** @type {Record<string, 'good' | 'warning' | 'plain'>} */
const TONES = { running: 'good', ended: 'plain', retrying: 'warning' };

/** @param {NamedRow} connector */
const toneOf = ({ status }) => TONES[`${status}`] ?? 'bad';

/** @type {Field} */
const NAME = { title: 'Name', cell: ({ schema, name }) => objectLink({ schema, name }) };

/** @type {Field[]} */
const VIEWS = [
  NAME,
  { title: 'Status', cell: (row) => row.error ? [badge('bad', 'error'), ' ', row.error] : badge('good', 'ok'), class: 'prose' },
  { title: 'Watermark', cell: (row) => moment(row.watermark) },
  { title: 'Rows of state', cell: (row) => count(row.state_rows), class: 'number' },
  { title: 'Late rows', cell: (row) => count(row.late_rows), class: 'number' },
];

/** @type {Field[]} */
const CONNECTOR = [
  { title: 'Connector', cell: (row) => row.connector },
  { title: 'Status', cell: (row) => badge(toneOf(row), row.status) },
  { title: 'Lag', cell: (row) => row.lag === null ? '—' : count(row.lag), class: 'number' },
  { title: 'Last error', cell: (row) => [row.last_error ?? '—', row.last_error_at && ` (${moment(row.last_error_at)})`], class: 'prose' },
];

/** @type {Field[]} */
const SOURCES = [NAME, { title: 'Read by', cell: (row) => row.reader ?? '(stored)' }, ...CONNECTOR];

/** @type {Field[]} */
const REJECTED = [
  { title: 'Time', cell: (row) => moment(row.rejected_at) },
  { title: 'Source', cell: (row) => row.name },
  { title: 'Place', cell: (row) => row.place, class: 'prose' },
  { title: 'Error', cell: (row) => `${row.code} ${row.error}`, class: 'prose' },
  { title: 'Record', cell: (row) => h('code', null, row.record), class: 'prose' },
];

/** @param {string} label @param {number | undefined} value @param {string} [alarm] its tone, unless it is 0 */
const tile = (label, value, alarm) =>
  h('div', { class: 'card' }, h('dt', null, label), h('dd', { class: value ? alarm : undefined }, value === undefined ? '…' : count(value)));

/** @param {string} title @param {Field[]} fields @param {NamedRow[] | undefined} rows @param {string} none */
const section = (title, fields, rows, none) => h(Card, { title }, h(Listing, { label: title, fields, rows, none }));

export function StatusPage() {
  const { tables: [watermarks, sources, sinks, rejected], error } = usePoll('status', { period: OFTEN });
  const { tables: [views], error: viewsError } = usePoll('views', { period: OFTEN });
  const failing = sinks && [...sources, ...sinks].filter((row) => !['good', 'plain'].includes(toneOf(row)));

  return h('div', { class: 'page' },
    h('h1', { class: 'unseen' }, 'Status'),
    failure(error ?? viewsError),
    h('dl', { class: 'tiles' },
      tile('Views with errors', views?.filter((row) => row.error).length, 'bad'),
      tile('Failing connectors', failing?.length, 'bad'),
      tile('Late rows', views?.reduce((sum, row) => sum + Number(row.late_rows), 0), 'warning'),
      tile('Recently rejected rows', rejected && Number(rejected[0]?.total ?? 0), 'warning')),
    section('Dataflows', VIEWS, views, 'There is no materialized view or sink.'),
    h(Waiting, { watermarks, namesViews: true }),
    section('Sources', SOURCES, sources, 'No connector is being read.'),
    section('Sinks', [NAME, ...CONNECTOR], sinks, 'There is no sink.'),
    section('Latest rejected rows', REJECTED, rejected, 'No source has skipped a record.'));
}
