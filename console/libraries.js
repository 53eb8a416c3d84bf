// All that the console takes from libraries. bundle.js makes static/lib of it.
export { autocompletion, closeBrackets, closeBracketsKeymap, closeCompletion } from '@codemirror/autocomplete';
export { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
export { PostgreSQL, SQLDialect, sql } from '@codemirror/lang-sql';
export { HighlightStyle, bracketMatching, syntaxHighlighting } from '@codemirror/language';
export { Compartment, StateEffect, StateField } from '@codemirror/state';
export { Decoration, EditorView, drawSelection, keymap, lineNumbers, placeholder } from '@codemirror/view';
export { Graph, layout } from '@dagrejs/dagre';
export { tags } from '@lezer/highlight';
export { Fragment, h, render } from 'preact';
export { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
export { default as uPlot } from 'uplot';
