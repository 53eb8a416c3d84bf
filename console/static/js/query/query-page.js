import { h, useEffect, useLayoutEffect, useRef, useState } from '../../lib/libraries.js';
import { duration } from '../format.js';
import { Message } from '../parts.js';
import { usePoll } from '../poll.js';
import { Editor } from './editor.js';
import { EXAMPLES } from './examples.js';
import { Results } from './results.js';
import { Run } from './run.js';

/**
 * Keeps two runs: the latest, and the one whose results show. A run takes that place, and stops the run that had it, only
 * when it has a result itself. So an INSERT can be run while a live query shows what it does.
 * @param {() => void} onDefined
 */
function useRuns(onDefined) {
  const runs = useRef(/** @type {{latest?: Run, shown?: Run}} */ ({})).current;
  const [, setPaints] = useState(0);
  const paint = useRef(() => setPaints((n) => n + 1)).current; // one function, so that a hidden tab waits with one listener
  const stop = () => [runs.latest, runs.shown].forEach((run) => run?.stop());
  useEffect(() => stop, []);

  /** @param {Editor} editor */
  const start = (editor) => {
    if (runs.latest?.isRunning && runs.latest !== runs.shown) return; // a second press must neither cancel a write nor repeat it
    const excerpt = editor.excerpt();
    const run = runs.latest = new Run({
      onDefined,
      onChange: () => document.hidden ? document.addEventListener('visibilitychange', paint, { once: true }) : paint(),
      onResult() {
        if (runs.shown !== run) runs.shown?.stop();
        runs.shown = run;
      },
      locate: (position) => editor.markFault(excerpt, position),
    });
    run.start(excerpt.sql);
    paint();
  };
  return { ...runs, start, stop };
}

/** @param {Run} run */
function summary(run) {
  if (run.took === undefined) return run.results.at(-1)?.isContinuous ? run.commands : [...run.commands, 'Running…'];
  return [...run.commands, run.wasStopped ? 'Stopped' : duration(run.took)];
}

/** @param {(sql: string) => void} onPick */
function examplePicker(onPick) {
  /** @param {Event} event */
  const onChange = (event) => onPick(EXAMPLES[/** @type {HTMLSelectElement} */ (event.target).value]);
  return h('select', { 'aria-label': 'Examples', onChange },
    h('option', { disabled: true, defaultSelected: true }, 'Examples'), Object.keys(EXAMPLES).map((title) => h('option', null, title)));
}

/** @param {{hidden: boolean, request?: {sql: string}, revision: number, onDefined: () => void}} props */
export function QueryPage({ hidden, request, revision, onDefined }) {
  const host = useRef(/** @type {HTMLDivElement | null} */ (null));
  const [editor, setEditor] = useState(/** @type {Editor | undefined} */ (undefined));
  const { latest, shown, start, stop } = useRuns(onDefined);
  const { tables: [columns] } = usePoll('completions', { revision });

  useLayoutEffect(() => {
    const made = new Editor(/** @type {HTMLDivElement} */ (host.current), EXAMPLES['Live windows'], () => start(made));
    setEditor(made);
    return () => made.view.destroy();
  }, []);
  useEffect(() => columns && editor?.complete(columns), [editor, columns]);
  useEffect(() => {
    if (!request || !editor) return;
    editor.append(request.sql);
    start(editor);
  }, [request]);

  const failures = [...new Set([shown?.results.at(-1)?.state === 'failed' ? shown : undefined, latest])].map((run) => run?.failure);
  return h('div', { class: 'page query', hidden },
    h('h1', { class: 'unseen' }, 'Query'),
    h('section', { class: 'card' },
      h('header', null,
        h('button', { class: 'primary', title: 'Runs the selection, or else everything', onClick: () => editor && start(editor) }, 'Run', h('kbd', null, 'Ctrl ↵')),
        h('button', { disabled: !latest?.isRunning && !shown?.isRunning, onClick: stop }, 'Stop'),
        h('span', { class: 'summary muted', role: 'status' }, latest && summary(latest).join(' · ')),
        examplePicker((sql) => editor?.replace(sql))),
      h('div', { class: 'editor', ref: host }),
      latest?.notices.map((report) => h(Message, { report, tone: 'plain' })),
      failures.map((failure) => failure && h(Message, { ...failure, tone: 'bad' }))),
    h(Results, { results: shown?.results ?? [] }));
}
