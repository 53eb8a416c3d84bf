/**
 * @import { Column, Report, Row } from '../api.js'
 * @typedef {{rows: Row[], total: number}} View
 */

/** A snapshot keeps its first rows, and a continuous result its latest. */
const KEPT_ROWS = 5000;

/** The rows of one query. Of a result with changes, it holds what they add up to. */
export class Result {
  /** How many rows the result has, kept or not. */
  #total = 0;
  /** Whether no emission has come only in part. */
  isWhole = true;
  /** @type {'running' | 'ended' | 'stopped' | 'failed'} */
  state = 'running';
  /** Why no rows are coming. @type {Report | undefined} */
  notice;
  /** From oldest to newest. @type {Map<string | number, {row: Row, copies: number}>} */
  #kept = new Map();
  /** @type {View | undefined} */
  #view;
  /** @type {View} */
  #shown = { rows: [], total: 0 };
  /** The index of _op, or -1. */
  #op;

  /** @param {Column[]} columns @param {boolean} isContinuous */
  constructor(columns, isContinuous) {
    const op = columns[0]?.name === '_epoch' ? 1 : 0; // as in SUBSCRIBE
    this.#op = isContinuous && columns[op]?.name === '_op' ? op : -1;
    this.columns = columns.slice(this.#op + 1);
    this.isContinuous = isContinuous;
    this.hasChanges = this.#op >= 0;
  }

  /** @param {Row[]} rows */
  add(rows) {
    this.notice = this.#view = undefined;
    for (const row of rows) {
      if (this.hasChanges) this.#change(row[this.#op], row.slice(this.#op + 1));
      else if (++this.#total <= KEPT_ROWS || this.isContinuous) this.#kept.set(this.#total, { row, copies: 1 });
    }
    this.isWhole = !this.hasChanges;
    for (const key of this.#kept.keys()) {
      if (this.#kept.size <= KEPT_ROWS) break;
      this.#kept.delete(key);
    }
  }

  /** @param {string | null} op @param {Row} row */
  #change(op, row) {
    if (op !== '+' && op !== '-') return; // a subscription's progress
    const weight = op === '+' ? 1 : -1, key = JSON.stringify(row);
    const copies = (this.#kept.get(key)?.copies ?? 0) + weight;
    this.#total += weight;
    if (copies > 0) this.#kept.set(key, { row, copies });
    else this.#kept.delete(key);
  }

  /** Returns what to show: the kept rows, from oldest to newest, as of the last whole emission that was asked for. */
  view() {
    if (this.isWhole) this.#view ??= { rows: this.#rows(), total: this.#total };
    return this.#shown = this.#view ?? this.#shown;
  }

  #rows() {
    /** @type {Row[]} */
    const rows = [];
    for (const { row, copies } of this.#kept.values()) {
      for (let i = Math.min(copies, KEPT_ROWS); i > 0; i--) rows.push(row);
      if (rows.length > 2 * KEPT_ROWS) rows.splice(0, KEPT_ROWS);
    }
    return rows.slice(-KEPT_ROWS);
  }
}
