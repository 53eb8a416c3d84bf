// The editor is in a shadow root, which the style sheets do not reach but their variables do.
import { EditorView, HighlightStyle, syntaxHighlighting, tags } from '../../lib/libraries.js';

const selection = { background: 'var(--selection) !important' };

export const editorStyle = [
  EditorView.theme({
    '&': { maxHeight: '40dvh', fontSize: '13px' },
    '&.cm-focused': { outline: 'none' },
    '.cm-scroller': { fontFamily: 'var(--mono)', lineHeight: '1.6', overflow: 'auto' },
    '.cm-content': { padding: '10px 0', minHeight: '104px' },
    '.cm-gutters': { background: 'var(--surface)', color: 'var(--faint)', border: 'none' },
    '.cm-lineNumbers .cm-gutterElement': { padding: '0 8px 0 14px' },
    '.cm-cursor': { borderColor: 'var(--text)' },
    '.cm-placeholder': { color: 'var(--muted)' },
    '.cm-selectionBackground': selection,
    '.cm-matchingBracket': selection,
    '.cm-tooltip': { background: 'var(--surface)', border: '1px solid var(--line)', borderRadius: '6px', overflow: 'hidden' },
    '.cm-tooltip-autocomplete ul li[aria-selected]': { ...selection, color: 'inherit !important' },
    '.fault': { background: 'var(--bad-soft)', textDecoration: 'underline wavy var(--bad)', textUnderlineOffset: '3px' },
  }),
  syntaxHighlighting(HighlightStyle.define([
    { tag: tags.keyword, color: 'var(--keyword)' },
    { tag: [tags.typeName, tags.standard(tags.name)], color: 'var(--accent)' },
    { tag: [tags.string, tags.number, tags.bool, tags.null], color: 'var(--literal)' },
    { tag: tags.comment, color: 'var(--muted)', fontStyle: 'italic' },
  ])),
];
