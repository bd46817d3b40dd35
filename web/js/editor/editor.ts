// CodeMirror, as both the editor and the viewer. web/src/ui/code.rs drives it. Lines count from 1.
import { defaultKeymap, history, historyKeymap, indentWithTab, isolateHistory } from "@codemirror/commands";
import { bracketMatching, codeFolding, foldEffect, foldGutter, foldKeymap, unfoldCode } from "@codemirror/language";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import type { Annotation, ChangeSpec, Extension, Line } from "@codemirror/state";
import { Compartment, EditorState, Transaction } from "@codemirror/state";
import * as cm from "@codemirror/view";
import type { Engine } from "../engine.js";
import { type Fix, fixButtons, setFixes } from "./fixes.js";
import { language, type Syntax } from "./language.js";
import { affectedLines, changedLines, matches } from "./marks.js";
import { isValuesFile, wrapping } from "./wrapping.js";

interface Document {
  /** Tells documents apart, and names this one to screen readers. */
  label: string;
  text: string;
  syntax: Syntax;
  editable: boolean;
  placeholder: string;
  /** With this, values and functions complete. */
  source?: unknown;
}

/** Replaces `removed` lines, from `line` of the old text on. */
interface Hunk {
  line: number;
  removed: number;
  text: string;
}

interface Marker {
  line: number;
  /** In characters, from 1. */
  column?: number;
  severity: Diagnostic["severity"];
  message: string;
  fix?: Fix;
}

interface Fold {
  label: string;
  firstLine: number;
  lastLine: number;
}

const CHANGE_MARK_MS = 2500;

/** For a change that the user did not type here. Ctrl+Z either undoes it by itself, or passes over it. */
const fromOutside = (isUndoable: boolean): Annotation<unknown>[] => [
  Transaction.remote.of(true),
  isUndoable ? isolateHistory.of("full") : Transaction.addToHistory.of(false),
];

/** One change that leaves the common ends of two texts alone, and so the history of what was typed there. */
function changeBetween(old: string, text: string): ChangeSpec {
  const shorter = Math.min(old.length, text.length);
  let from = 0;
  while (from < shorter && old[from] === text[from]) from++;
  let tail = 0;
  while (from + tail < shorter && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  return { from, to: old.length - tail, insert: text.slice(from, text.length - tail) };
}

const highlight = new Compartment();
const equipment = new Compartment();
const NO_TOOLS: Extension = [];

let tools: typeof import("./tools.js") | undefined;
const editors = new Set<Editor>();

/** Where this fails the editors still work, and the next focus tries again. */
async function fetchTools(): Promise<void> {
  if (tools) return;
  tools = await import("./tools.js").catch(() => undefined);
  for (const editor of editors) editor.equip();
}

const folding = codeFolding({
  preparePlaceholder({ doc }, range: { from: number; to: number; label?: string }): string {
    const lines = doc.lineAt(range.to).number - doc.lineAt(range.from).number;
    const size = `${lines.toLocaleString("en")} ${lines === 1 ? "line" : "lines"}`;
    return range.label ? `${range.label} · ${size}` : size;
  },
  placeholderDOM: (_view, onclick, textContent: string) =>
    Object.assign(document.createElement("span"), {
      className: "cm-foldPlaceholder",
      title: "Unfold",
      textContent,
      onclick,
    }),
});

const common: Extension = [
  cm.lineNumbers(),
  cm.highlightSpecialChars(),
  cm.highlightActiveLine(),
  cm.highlightActiveLineGutter(),
  // Inside the page's panes a tooltip would be cut off.
  cm.tooltips({ parent: document.body }),
  folding,
  foldGutter({
    markerDOM: (open) => Object.assign(document.createElement("span"), { className: open ? "fold open" : "fold" }),
  }),
  highlight.of([]),
  changedLines.field,
  cm.keymap.of([...defaultKeymap, ...foldKeymap]),
];

const editing: Extension = [
  history(),
  bracketMatching(),
  fixButtons,
  // The page opens dropped files itself.
  cm.EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
  cm.keymap.of([indentWithTab, ...historyKeymap]),
];

// The page counts lines by line feeds alone, and so must the viewer.
const viewing: Extension = [EditorState.readOnly.of(true), EditorState.lineSeparator.of("\n"), affectedLines.field];

export class Editor {
  private readonly view: cm.EditorView;
  /** Documents shown before, with their undo history and scroll position. */
  private readonly parked = new Map<
    string,
    { state: EditorState; scroll: ReturnType<cm.EditorView["scrollSnapshot"]> }
  >();
  private everFolded = new Set<string>();
  private label = "";
  private shown?: Document;
  private lineBreak = "\n";
  private unmark?: ReturnType<typeof setTimeout>;

  constructor(
    parent: HTMLElement,
    private readonly engine: Engine,
    private readonly onChange: (text: string) => void,
    private readonly onCursor: (line: number) => void,
  ) {
    this.view = new cm.EditorView({ parent });
    this.view.dom.addEventListener("focusin", () => void fetchTools());
    editors.add(this);
  }

  show(shown: Document): void {
    const { view, parked } = this;
    parked.set(this.label, { state: view.state, scroll: view.scrollSnapshot() });
    this.label = shown.label;
    this.lineBreak = shown.text.includes("\r\n") ? "\r\n" : "\n";
    const before = parked.get(shown.label);
    view.setState(before?.state ?? EditorState.create({ doc: shown.text, extensions: this.extensions(shown) }));
    view.dispatch({ effects: before?.scroll ?? cm.EditorView.scrollIntoView(0) });
    this.shown = shown;
    this.equip();
    // The first viewer has the first render.
    if (!shown.editable) setTimeout(() => void fetchTools());
    // A document that changed while it was parked keeps its history too.
    const { doc } = view.state;
    const insert = view.state.toText(shown.text);
    if (doc.eq(insert)) return;
    const changes = changeBetween(doc.toString(), insert.toString());
    view.dispatch({ changes, annotations: fromOutside(false) });
  }

  /** Gives the document on show the tools, once they have arrived. */
  equip(): void {
    const { view, shown } = this;
    if (!tools || !shown || equipment.get(view.state) !== NO_TOOLS) return;
    const assisting = shown.source ? [tools.accepting, tools.assisting(this.engine, shown.source, shown.syntax)] : [];
    view.dispatch({ effects: equipment.reconfigure([tools.finding, assisting]) });
  }

  /** Updates the text in place, so that it keeps its position, folds and history, and marks what changed. */
  patch(hunks: Hunk[], isFromDisk = false): void {
    const { state } = this.view;
    const start = (line: number): number => (line > state.doc.lines ? state.doc.length : state.doc.line(line).from);
    const changes = state.changes(
      hunks.map(({ line, removed, text }) => ({ from: start(line), to: start(line + removed), insert: text })),
    );
    const doc = changes.apply(state.doc);
    const starts = new Set<number>();
    changes.iterChangedRanges((_oldFrom, _oldTo, from, to) => {
      for (let at = from; at < to; at = doc.lineAt(at).to + 1) starts.add(doc.lineAt(at).from);
    });
    const marks = changedLines.set.of(Array.from(starts, (start) => [start, "cm-changed"]));
    this.view.dispatch({ changes, effects: marks, annotations: fromOutside(!isFromDisk) });
    const [first] = starts;
    if (first !== undefined && !state.readOnly && !this.view.hasFocus) {
      this.view.dispatch({ effects: cm.EditorView.scrollIntoView(first, { yMargin: 40 }) });
    }
    clearTimeout(this.unmark);
    this.unmark = setTimeout(() => this.view.dispatch({ effects: changedLines.set.of([]) }), CHANGE_MARK_MS);
  }

  /** Folds each range the first time that it appears, so that what the reader has opened stays open. */
  fold(folds: Fold[]): void {
    const fresh = folds.filter(({ label, firstLine, lastLine }) => !this.everFolded.has(label) && firstLine < lastLine);
    this.everFolded = new Set(folds.map(({ label }) => label));
    const ranges = fresh.map(({ label, firstLine, lastLine }) => ({
      label,
      from: this.line(firstLine).to,
      to: this.line(lastLine).to,
    }));
    this.view.dispatch({ effects: ranges.map((range) => foldEffect.of(range)) });
  }

  mark(markers: Marker[]): void {
    const diagnostics = markers.map(({ line, column, severity, message }) => {
      const { from, to, text } = this.line(line);
      const before = column ? [...text].slice(0, column - 1).join("") : text;
      // With nothing after the column there would be nothing to underline.
      const start = before.length < text.length ? before.length : Math.max(text.search(/\S/), 0);
      return { from: from + start, to, severity, message };
    });
    const fixes = markers.flatMap(({ line, fix }): [number, Fix][] => (fix ? [[this.line(line).to, fix]] : []));
    this.view.dispatch(setDiagnostics(this.view.state, diagnostics), { effects: setFixes.of(fixes) });
  }

  /** Marks the lines that a value affects, each with how it does. */
  shade(lines: [number, string][]): void {
    const marks = lines.map(([line, effect]): [number, string] => [this.line(line).from, `affected ${effect}`]);
    this.view.dispatch({ effects: affectedLines.set.of(marks) });
  }

  highlight(text: string): void {
    this.view.dispatch({ effects: highlight.reconfigure(matches(text)) });
  }

  reveal(line: number, atTop: boolean): void {
    const { from, text } = this.line(line);
    const anchor = from + Math.max(text.search(/\S/), 0);
    const effects = cm.EditorView.scrollIntoView(from, { y: atTop ? "start" : "center" });
    this.view.dispatch({ selection: { anchor }, effects });
    unfoldCode(this.view);
    if (!this.view.state.readOnly) this.view.focus();
  }

  destroy(): void {
    clearTimeout(this.unmark);
    editors.delete(this);
    this.view.destroy();
  }

  private line(number: number): Line {
    const { doc } = this.view.state;
    return doc.line(Math.min(Math.max(number, 1), doc.lines));
  }

  private extensions({ label, syntax, editable, placeholder, source }: Document): Extension {
    return [
      // First, so that Tab accepts a completion before it indents.
      equipment.of(NO_TOOLS),
      editable ? editing : viewing,
      common,
      language(syntax),
      isValuesFile(source) || !(syntax.yaml || syntax.actions) ? wrapping : [],
      placeholder ? cm.placeholder(placeholder) : [],
      cm.EditorView.contentAttributes.of({ "aria-label": label }),
      cm.EditorView.updateListener.of(({ docChanged, transactions, state }) => {
        const isTyped = docChanged && !transactions.some((transaction) => transaction.annotation(Transaction.remote));
        if (isTyped) this.onChange(state.doc.sliceString(0, state.doc.length, this.lineBreak));
        if (transactions.some((transaction) => transaction.isUserEvent("select"))) {
          this.onCursor(state.doc.lineAt(state.selection.main.head).number);
        }
      }),
    ];
  }
}
