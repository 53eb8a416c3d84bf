// The one way to the server: scripts posted to /v1/script, which docs/http.md describes.
import { inOurDialect } from './quote.js';

/**
 * @typedef {{code?: string, message: string, detail?: string, hint?: string, where?: string, position?: number}} Report
 * @typedef {{name: string, type: string}} Column
 * @typedef {(string | null)[]} Row
 * @typedef {{columns?: Column[], continuous?: boolean, rows?: Row[], emitted?: boolean, command?: string, notice?: Report, error?: Report}} Line
 * @typedef {Record<string, string | null>} NamedRow
 */

export const WRONG_PASSWORD = '28P01';

/** It is only in memory, so it goes with the page. @type {Record<string, string>} */
let login = {};

/** @param {string} user @param {string} password */
export function setLogin(user, password) {
  login = { Authorization: `Basic ${btoa(String.fromCharCode(...new TextEncoder().encode(`${user}:${password}`)))}` };
}

export function forgetLogin() {
  login = {};
}

/**
 * Yields the lines of a script's reply as they come. Every failure is a last line with an error, and an abort just ends them.
 * @param {string} sql
 * @param {AbortSignal} [signal]
 * @returns {AsyncGenerator<Line>}
 */
export async function* runScript(sql, signal) {
  try {
    // Without credentials of its own, the browser does not answer a 401 with its own dialog.
    const reply = await fetch('v1/script', {
      method: 'POST', headers: { 'Content-Type': 'application/sql', ...login }, body: sql, credentials: 'omit', signal,
    });
    for await (const line of linesOf(reply)) {
      if (signal?.aborted) return;
      yield JSON.parse(line);
    }
  } catch {
    if (!signal?.aborted) yield { error: { message: 'The connection to the server is lost.' } };
  }
}

/** @param {Response} reply */
async function* linesOf(reply) {
  const reader = /** @type {ReadableStream} */ (reply.body).pipeThrough(new TextDecoderStream()).getReader();
  let partial = '';
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = chunk.value.split('\n');
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? '';
    yield* lines;
  }
  if (partial) yield partial;
}

/**
 * Runs a script of our own, and returns the rows of each of its queries.
 * @param {string} sql
 * @param {AbortSignal} [signal]
 * @returns {Promise<{tables: NamedRow[][], error?: Report}>}
 */
export async function readTables(sql, signal) {
  /** @type {NamedRow[][]} */
  const tables = [];
  /** @type {Column[]} */
  let columns = [];
  for await (const line of runScript(inOurDialect(sql), signal)) {
    if (line.error) return { tables, error: line.error };
    if (line.columns) {
      columns = line.columns;
      tables.push([]);
    }
    for (const row of line.rows ?? []) tables.at(-1)?.push(Object.fromEntries(columns.map(({ name }, i) => [name, row[i]])));
  }
  return { tables };
}
