import {
  Compartment, Decoration, EditorView, PostgreSQL, SQLDialect, StateEffect, StateField, autocompletion, bracketMatching, closeBrackets,
  closeBracketsKeymap, closeCompletion, defaultKeymap, drawSelection, history, historyKeymap, keymap, lineNumbers, placeholder, sql,
} from '../../lib/libraries.js';
import { editorStyle } from './editor-style.js';

/**
 * @import { Text } from '@codemirror/state'
 * @import { NamedRow } from '../api.js'
 * @typedef {{sql: string, from: number, doc: Text}} Excerpt  what was run, and where it stood in the text of that time
 */

const DRAFT_KEY = 'draft';

// The library's own list has hundreds of words, such as "name" and "n", that people use as names.
const dialect = SQLDialect.define({
  ...PostgreSQL.spec,
  keywords: `add after all allowed alter always and any array as asc asof backup begin between by cascade case cast changes check close column
    comment commit conflict copy create cross default define delete desc distinct do drop else emit end every except exists explain filter
    final flush for from full function generated grant group having if ilike in index inner insert intersect into is join key lateness lateral
    left like limit match_recognize materialized measures not offset on or order outer over partition pattern primary replace reset
    returning revoke right rollback schema select set show sink stream subscribe table then to truncate union unique update using values
    view watermark when where window with within`.replace(/\s+/g, ' '),
  types: 'bigint boolean bytea date double float8 int integer interval json jsonb numeric precision real serial smallint text time timestamp timestamptz uuid varchar',
  builtin: 'tumble hop cumulate session count_window proctime',
});

/** @type {import('@codemirror/state').StateEffectType<{from: number, to: number} | null>} */
const setFault = StateEffect.define();

/** The mark under an error, which any edit removes. */
const fault = StateField.define({
  create: () => Decoration.none,
  update(marks, { effects, docChanged }) {
    const effect = effects.find((e) => e.is(setFault));
    if (effect?.value) return Decoration.set(Decoration.mark({ class: 'fault' }).range(effect.value.from, effect.value.to));
    return effect || docChanged ? Decoration.none : marks;
  },
  provide: (field) => EditorView.decorations.from(field),
});

export class Editor {
  #language = new Compartment();

  /** @param {HTMLElement} host @param {string} firstText @param {() => void} run */
  constructor(host, firstText, run) {
    this.view = new EditorView({
      // In a shadow root its styles need no <style> element, which the content security policy forbids.
      parent: host.attachShadow({ mode: 'open' }),
      doc: sessionStorage.getItem(DRAFT_KEY) ?? firstText,
      extensions: [
        keymap.of([
          ...['Ctrl-Enter', 'Meta-Enter'].map((key) => ({ key, run: () => (run(), true) })),
          ...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap,
        ]),
        this.#language.of(sql({ dialect })), fault, editorStyle, placeholder('Type SQL, or pick an example.'),
        lineNumbers(), history(), drawSelection(), bracketMatching(), closeBrackets(), autocompletion({ icons: false, selectOnOpen: false }),
        EditorView.lineWrapping, EditorView.contentAttributes.of({ 'aria-label': 'SQL' }),
        EditorView.updateListener.of(({ docChanged, state }) => docChanged && sessionStorage.setItem(DRAFT_KEY, state.doc.toString())),
      ],
    });
  }

  /** Readies it for a run, and returns the selection or, if there is none, everything. @returns {Excerpt} */
  excerpt() {
    const { doc, selection: { main } } = this.view.state;
    const [from, to] = main.empty ? [0, doc.length] : [main.from, main.to];
    closeCompletion(this.view);
    this.view.dispatch({ effects: setFault.of(null) });
    return { sql: doc.sliceString(from, to), from, doc };
  }

  /** Replaces the text, in a way that can be undone. @param {string} text */
  replace(text) {
    this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length, insert: text }, selection: { anchor: 0 }, scrollIntoView: true });
  }

  /** Adds a statement after the text, and selects it. @param {string} statement */
  append(statement) {
    const end = this.view.state.doc.length, insert = (end ? '\n\n' : '') + statement, head = end + insert.length;
    this.view.dispatch({ changes: { from: end, insert }, selection: { anchor: head - statement.length, head }, scrollIntoView: true });
  }

  /**
   * Marks the place of an error, unless the text has changed since, and returns it in words.
   * @param {Excerpt} excerpt
   * @param {number} position in the excerpt's characters, from 1
   */
  markFault({ sql, from, doc }, position) {
    const at = from + [...sql].slice(0, position - 1).join('').length, line = doc.lineAt(at);
    if (doc.eq(this.view.state.doc)) {
      const start = Math.min(at, doc.length - 1), range = { from: start, to: Math.max(this.view.state.wordAt(start)?.to ?? 0, start + 1) };
      this.view.dispatch({ effects: [setFault.of(range), EditorView.scrollIntoView(at)] });
    }
    return `line ${line.number}, column ${[...doc.sliceString(line.from, at)].length + 1}`;
  }

  /** Has these relations and columns completed. @param {NamedRow[]} columns */
  complete(columns) {
    /** @type {Record<string, string[]>} */
    const schema = Object.create(null);
    const escaped = (/** @type {string | null} */ name) => `${name}`.replaceAll('.', '\\.');
    for (const c of columns) (schema[`${escaped(c.table_schema)}.${escaped(c.table_name)}`] ??= []).push(`${c.column_name}`);
    this.view.dispatch({ effects: this.#language.reconfigure(sql({ dialect, schema, defaultSchema: 'public', upperCaseKeywords: true })) });
  }
}
