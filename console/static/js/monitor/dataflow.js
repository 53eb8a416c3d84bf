// A view's DAG: boxes of HTML, so that their text can be read and selected, over edges in SVG.
import { Graph, h, layout, useMemo } from '../../lib/libraries.js';
import { bytes, counted, moment, roughly } from '../format.js';
import { useRates } from './rates.js';

/**
 * @import { NamedRow } from '../api.js'
 * @typedef {{x: number, y: number}} Point
 * @typedef {import('@dagrejs/dagre').Graph<any, Point & {width: number, height: number}, {points: Point[]}>} Layout
 */

const WIDTH = 296, BARE_HEIGHT = 50, LINE = 18, LINE_CHARACTERS = 42;

/** @param {NamedRow} node */
const inputsOf = (node) => node.inputs?.match(/\d+/g) ?? [];

/** A box has room for two lines of detail. @param {NamedRow} node */
const heightOf = (node) => BARE_HEIGHT + LINE * Math.min(2, Math.ceil((node.detail?.length ?? 0) / LINE_CHARACTERS));

/** @param {NamedRow[]} nodes @returns {Layout} */
function arrange(nodes) {
  const graph = new Graph().setGraph({ nodesep: 20, ranksep: 22, marginx: 16, marginy: 16 });
  for (const node of nodes) graph.setNode(`${node.node}`, { width: WIDTH, height: heightOf(node) });
  for (const node of nodes) for (const input of inputsOf(node)) graph.setEdge(input, `${node.node}`, {});
  layout(graph);
  return graph;
}

/** Goes in right angles from the bottom of one box to the top of the other, around any between. @param {Layout} graph @param {{v: string, w: string}} edge */
function pathOf(graph, edge) {
  const from = graph.node(edge.v), to = graph.node(edge.w), top = to.y - to.height / 2;
  const turns = graph.edge(edge).points.slice(1, -1).filter((_, i) => i % 2 === 0); // the points between ranks
  const lanes = graph.edge(edge).points.slice(2).filter((_, i) => i % 2 === 0);
  const steps = turns.map(({ y }, i) => `V${y - 3}H${i === turns.length - 1 ? to.x : lanes[i].x}`);
  return `M${from.x},${from.y + from.height / 2}${steps.join('')}V${top - 1}`;
}

/** @param {NamedRow} node @param {number | undefined} rate @param {Point} centre */
function box(node, rate, { x, y }) {
  const kept = Number(node.state_rows), size = Number(node.state_bytes), height = heightOf(node), inputs = inputsOf(node);
  const totals = `${counted(Number(node.rows_in), 'row')} in, ${counted(Number(node.rows_out), 'row')} out`;
  const title = [node.detail, totals, node.watermark && `Watermark: ${node.watermark}`].filter(Boolean).join('\n');
  return h('li', { class: kept || size ? 'stateful' : undefined, title, style: { left: x - WIDTH / 2, top: y - height / 2, width: WIDTH, height } },
    h('p', null,
      h('strong', null, h('span', { class: 'muted' }, `${node.node} `), node.kind, inputs.length > 0 && h('span', { class: 'unseen' }, ` from ${inputs.join(' and ')}`)),
      h('span', { class: rate ? 'rate' : 'muted' }, `${rate === undefined ? '…' : roughly(rate)} rows/s`)),
    node.detail && h('div', { class: 'detail' }, node.detail),
    h('p', { class: 'muted' },
      h('span', null, kept || size ? `${roughly(kept)} kept · ${bytes(size)}` : 'no state'),
      h('span', null, node.watermark ? `watermark ${moment(node.watermark).split(' ').at(-1)}` : 'no watermark')));
}

/** @param {{nodes: NamedRow[], at: number}} props */
export function Dataflow({ nodes, at }) {
  const graph = useMemo(() => arrange(nodes), [JSON.stringify(nodes.map((node) => [node.node, node.inputs, heightOf(node)]))]);
  const rates = useRates(nodes, at);
  const { width, height } = graph.graph();
  return h('div', { class: 'scroll dataflow', tabIndex: 0, role: 'group', 'aria-label': 'Dataflow' },
    h('div', { style: { width, height } },
      h('svg', { width, height, 'aria-hidden': true },
        h('marker', { id: 'arrow', viewBox: '0 0 6 6', refX: 6, refY: 3, markerWidth: 4.5, markerHeight: 4.5, orient: 'auto' }, h('path', { d: 'M0,0L6,3L0,6z' })),
        graph.edges().map((edge) => h('path', { class: 'edge', d: pathOf(graph, edge), 'marker-end': 'url(#arrow)' }))),
      h('ol', null, nodes.map((node, i) => box(node, rates[i], graph.node(`${node.node}`))))));
}
