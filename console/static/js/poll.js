import { useEffect, useState } from '../lib/libraries.js';
import { readTables } from './api.js';
import { fillIn } from './quote.js';

/**
 * @import { NamedRow, Report } from './api.js'
 * @import { Name } from './quote.js'
 * @typedef {{tables: NamedRow[][], error?: Report, at: number}} Reading
 */

/** Milliseconds from one answer to the next question. bench/wire/console.go loads a server at the same pace. */
export const OFTEN = 2000, SELDOM = 10000;

/** @type {Map<string, string>} */
const scripts = new Map();

/** @param {string} script @param {Name | undefined} object @param {AbortSignal} signal */
async function read(script, object, signal) {
  try {
    const sql = scripts.get(script) ?? await (await fetch(`console/sql/${script}.sql`, { signal })).text();
    scripts.set(script, sql);
    return await readTables(object ? fillIn(sql, object) : sql, signal);
  } catch {
    return { tables: [], error: { message: 'The server cannot be reached.' } };
  }
}

/**
 * Runs a script of the sql folder: now, whenever `revision` changes, and every `period` unless the tab is hidden.
 * After an error the last rows stay.
 * @param {string} script
 * @param {{period?: number, object?: Name, revision?: unknown}} options
 * @returns {Reading}
 */
export function usePoll(script, { period, object, revision }) {
  const [reading, setReading] = useState(/** @type {Reading} */ ({ tables: [], at: 0 }));
  useEffect(() => {
    const stop = new AbortController(), { signal } = stop;
    const poll = async () => {
      if (signal.aborted) return;
      if (document.hidden) return document.addEventListener('visibilitychange', poll, { once: true, signal });
      const { tables, error } = await read(script, object, signal);
      if (signal.aborted) return;
      setReading((last) => error && last.at ? { ...last, error } : { tables, error, at: error ? 0 : performance.now() });
      if (period) setTimeout(poll, error ? OFTEN : period);
    };
    poll();
    return () => stop.abort();
  }, [script, period, object?.schema, object?.name, revision]);
  return reading;
}
