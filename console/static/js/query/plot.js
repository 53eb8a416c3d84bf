import { h, uPlot, useEffect, useLayoutEffect, useRef } from '../../lib/libraries.js';

/** @import { Series } from './series.js' */

const HEIGHT = 190;
const DAY = 86400;
const darkness = matchMedia('(prefers-color-scheme: dark)');
const ticks = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 6 });

/** A canvas knows no CSS variables, so it asks for them at each draw. @param {string} name */
const colour = (name) => () => getComputedStyle(document.body).getPropertyValue(name);

/** @param {number} seconds */
const utc = (seconds) => new Date(seconds * 1000).toISOString().replace('T', ' ');

/** @param {number} seconds @param {number} step between ticks @param {number} span of the axis */
function timeTick(seconds, step, span) {
  if (step >= DAY) return utc(seconds).slice(0, 10);
  return utc(seconds).slice(span > DAY ? 5 : 11, step >= 60 ? 16 : step >= 1 ? 19 : 23);
}

/** @param {string[]} labels @param {number} width @returns {import('uplot').Options} */
function optionsFor(labels, width) {
  const axis = { stroke: colour('--muted'), font: '11px system-ui, sans-serif', ticks: { show: false }, grid: { stroke: colour('--line'), width: 1 } };
  return {
    width,
    height: HEIGHT,
    padding: [10, 36, 0, 0],
    tzDate: (seconds) => uPlot.tzDate(new Date(seconds * 1000), 'UTC'),
    cursor: { y: false, drag: { x: false } },
    legend: { markers: { width: 0, fill: (_, i) => `var(--series-${i})` } },
    // Left alone, it would spread a single time over years.
    scales: { x: { range: (plot, min, max) => plot.data[0].length === 1 ? [plot.data[0][0] - 5, plot.data[0][0] + 5] : [min, max] } },
    axes: [
      { ...axis, grid: { show: false }, size: 28, space: 90, values: (_, at, _axis, _space, step) => at.map((x) => timeTick(x, step, step * at.length)) },
      { ...axis, size: 56, values: (_, at) => at.map((y) => ticks.format(y)) },
    ],
    series: [
      { label: 'UTC', value: (_, x) => x === null ? '' : utc(x).replace(/(\.000)?Z/, '') },
      ...labels.map((label, i) => {
        const stroke = colour(`--series-${i + 1}`);
        return { label, stroke, width: 2, spanGaps: true, points: { size: 5, fill: stroke }, value: (/** @type {unknown} */ _, /** @type {number | null} */ y) => y ?? '' };
      }),
    ],
  };
}

/** @param {{series: Series, title: string}} props */
export function Plot({ series, title }) {
  const host = useRef(/** @type {HTMLDivElement | null} */ (null));
  const plot = useRef(/** @type {InstanceType<typeof uPlot> | undefined} */ (undefined));
  const labels = series.lines.map((line) => line.label), lineup = JSON.stringify(labels);

  useLayoutEffect(() => {
    const element = /** @type {HTMLDivElement} */ (host.current);
    const made = plot.current = new uPlot(optionsFor(labels, element.clientWidth), undefined, element);
    return () => made.destroy();
  }, [lineup]);
  useLayoutEffect(() => plot.current?.setData([series.times, ...series.lines.map((line) => line.values)]), [series]);

  useEffect(() => {
    const element = /** @type {HTMLDivElement} */ (host.current);
    const fit = () => element.clientWidth && plot.current?.setSize({ width: element.clientWidth, height: HEIGHT });
    const observer = new ResizeObserver(fit);
    const recolour = () => plot.current?.redraw();
    observer.observe(element);
    darkness.addEventListener('change', recolour);
    return () => {
      observer.disconnect();
      darkness.removeEventListener('change', recolour);
    };
  }, []);

  return h('div', { class: 'plot', ref: host, role: 'img', 'aria-label': title });
}
