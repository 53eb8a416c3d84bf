import { useMemo, useRef } from '../../lib/libraries.js';

/** @import { NamedRow } from '../api.js' */

/** Rates are over about this many milliseconds, as a window's rows come in bursts. */
const SPAN = 10000;

/**
 * Turns the totals of a view's nodes into rows a second.
 * @param {NamedRow[]} nodes
 * @param {number} at when they were read
 * @returns {(number | undefined)[]} what each node puts out, once two readings tell
 */
export function useRates(nodes, at) {
  const readings = useRef(/** @type {{at: number, totals: number[]}[]} */ ([]));
  return useMemo(() => {
    const totals = nodes.map((node) => Number(node.rows_out));
    // Totals start again when a view is replaced or the server restarts.
    readings.current = readings.current.filter((old) =>
      at - old.at <= SPAN && old.totals.length === totals.length && old.totals.every((total, i) => total <= totals[i]));
    const first = readings.current.at(0);
    readings.current.push({ at, totals });
    return totals.map((total, i) => first && (total - first.totals[i]) * 1000 / (at - first.at));
  }, [at]);
}
