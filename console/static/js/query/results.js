import { Fragment, h, useState } from '../../lib/libraries.js';
import { count, counted } from '../format.js';
import { Card, Message, badge, empty } from '../parts.js';
import { Chart } from './chart.js';
import { Grid } from './grid.js';

/** @import { Result } from './result.js' */

/** @param {Result} result */
function stateBadge({ state, isContinuous }) {
  if (state === 'running') return isContinuous ? badge('good', 'Live') : badge('plain', 'Running');
  if (state === 'ended') return isContinuous && badge('plain', 'Ended');
  return state === 'failed' ? badge('bad', 'Failed') : badge('plain', 'Stopped');
}

/** @param {Result} result */
function size(result) {
  const { rows, total } = result.view();
  const kept = rows.length < total ? `, of which the ${result.isContinuous ? 'latest' : 'first'} ${count(rows.length)} are kept` : '';
  return h('span', { class: 'muted' }, counted(total, 'row') + kept);
}

/** @param {{result: Result}} props */
function Rows({ result }) {
  const { rows } = result.view();
  return h(Fragment, null,
    result.notice && h(Message, { report: result.notice, tone: 'warning' }),
    rows.length > 0 && h(Chart, { columns: result.columns, rows }),
    h(Grid, { result, rows }),
    rows.length === 0 && empty(result.state === 'running' ? 'Waiting for rows…' : 'No rows.'));
}

/** The results of a script's queries, one at a time. @param {{results: Result[]}} props */
export function Results({ results }) {
  const [chosen, choose] = useState(/** @type {Result | undefined} */ (undefined));
  const result = results.find((r) => r === chosen) ?? results.at(-1);
  if (!result) return h(Card, { title: 'Result' }, empty('Run a query to see its rows. End it with EMIT CHANGES or EMIT ON WINDOW CLOSE to watch them live.'));

  const tabs = results.length > 1 && h('span', { class: 'tabs' }, results.map((r, i) =>
    h('button', { 'aria-pressed': r === result, 'aria-label': `Result ${i + 1}`, onClick: () => choose(r) }, i + 1)));
  return h(Card, { title: 'Result', aside: [tabs, stateBadge(result), size(result)] }, h(Rows, { key: result, result }));
}
