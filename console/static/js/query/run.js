import { runScript } from '../api.js';
import { Result } from './result.js';

/**
 * @import { Line, Report } from '../api.js'
 * @typedef {{onResult: () => void, onDefined: () => void, onChange: () => void, locate: (position: number) => string}} Listener
 */

/** A long script shows only its last results, notices and command tags. */
const KEPT = 8;

/** The least time between repaints, in milliseconds. */
const PACE = 200;

/** @template T @param {T[]} list @param {T} item */
const withLatest = (list, item) => [...list, item].slice(-KEPT);

/** One press of Run: a script under way, and what it has produced. */
export class Run {
  /** @type {Result[]} */
  results = [];
  /** @type {Report[]} */
  notices = [];
  /** @type {string[]} */
  commands = [];
  /** @type {{report: Report, place?: string} | undefined} */
  failure;
  /** In milliseconds, once it has ended. @type {number | undefined} */
  took;

  #stop = new AbortController();
  #listener;
  #paintedAt = 0;
  #timer = 0;

  /** @param {Listener} listener */
  constructor(listener) {
    this.#listener = listener;
  }

  get isRunning() {
    return this.took === undefined;
  }

  get wasStopped() {
    return this.#stop.signal.aborted;
  }

  /** The result whose rows are still coming. */
  get #open() {
    return this.results.find((result) => result.state === 'running');
  }

  /** @param {string} sql */
  async start(sql) {
    const began = performance.now();
    for await (const line of runScript(sql, this.#stop.signal)) {
      this.#take(line);
      this.#paintSoon();
    }
    this.#close(this.failure ? 'failed' : 'stopped');
    this.took = performance.now() - began;
    this.#listener.onChange();
  }

  /** Closing the connection cancels the statement. */
  stop() {
    if (this.isRunning) this.#stop.abort();
  }

  /** @param {Line} line */
  #take({ columns, continuous, rows, emitted, command, notice, error }) {
    const open = this.#open;
    if (columns) {
      this.results = withLatest(this.results, new Result(columns, continuous ?? false));
      this.#listener.onResult();
    } else if (rows) {
      open?.add(rows);
    } else if (emitted && open) {
      open.isWhole = true;
    } else if (command) {
      this.#close('ended');
      this.commands = withLatest(this.commands, command);
      if (/^(CREATE|ALTER|DROP|GRANT|REVOKE|COMMIT)/.test(command)) this.#listener.onDefined();
    } else if (notice && open?.isContinuous) {
      open.notice = notice;
    } else if (notice) {
      this.notices = withLatest(this.notices, notice);
    } else if (error) {
      this.failure = { report: error, place: error.position ? this.#listener.locate(error.position) : undefined };
    }
  }

  /** @param {Result['state']} state */
  #close(state) {
    const open = this.#open;
    if (open) open.state = state;
  }

  /** Waits for the end of an emission, so that an update never shows as a missing row. */
  #paintSoon() {
    clearTimeout(this.#timer);
    if (this.#open?.isWhole === false) return;
    const wait = this.#paintedAt + PACE - performance.now();
    if (wait > 0) {
      this.#timer = window.setTimeout(() => this.#paintSoon(), wait);
    } else {
      this.#paintedAt = performance.now();
      this.#listener.onChange();
    }
  }
}
