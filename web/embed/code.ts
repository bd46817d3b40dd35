// A small CodeMirror. The playground's would scroll the page around it, and put tooltips outside the shadow root.
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { diffLines } from "diff";
import { language } from "../js/editor/language.js";
import { changedLines } from "../js/editor/marks.js";
import { h } from "../js/dom.js";

/** Past this many lines, a change is shown without marks, since finding them takes quadratic time. */
const MAX_MARKED_LINES = 400;

/** Typing over coloured text makes Chromium write an inline style, which a page's policy would report. */
const typeOver = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view): boolean {
    if (inputType !== "insertText" || !data || view.composing || view.state.selection.main.empty) return false;
    view.dispatch(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    return true;
  },
});

export class Code {
  readonly dom = h("div.code");
  private readonly view: EditorView;

  /** With `onChange`, the reader can edit it. */
  constructor(root: ShadowRoot, label: string, text: string, onChange?: (text: string) => void) {
    const editing: Extension = [
      history(),
      typeOver,
      // Tab is left to the page, so that a reader on the keyboard is not caught here.
      keymap.of(historyKeymap),
      placeholder("# Type values here"),
      EditorView.updateListener.of(({ docChanged, state }) => docChanged && onChange?.(state.doc.toString())),
    ];
    const extensions = [
      onChange ? editing : EditorState.readOnly.of(true),
      lineNumbers(),
      highlightSpecialChars(),
      keymap.of(defaultKeymap),
      language({ yaml: true }),
      changedLines.field,
      EditorView.contentAttributes.of({ "aria-label": label, ...(onChange ? {} : { inputmode: "none" }) }),
    ];
    this.view = new EditorView({ doc: text, extensions, parent: this.dom, root });
  }

  /** Changes the text in place, marks the new lines, and scrolls to the first change if that is out of sight. */
  update(text: string): void {
    const { view } = this;
    const [before, doc] = [view.state.doc.toString(), view.state.toText(text)];
    const parts = before ? diffLines(before, doc.toString(), { maxEditLength: MAX_MARKED_LINES }) : undefined;
    if (!parts) return view.dispatch({ changes: { from: 0, to: before.length, insert: doc } });
    const changes: { from: number; to?: number; insert?: string }[] = [];
    const marks: [number, string][] = [];
    let [from, line] = [0, 1];
    for (const { added, removed, value, count } of parts) {
      if (added || removed) changes.push(added ? { from, insert: value } : { from, to: from + value.length });
      for (let next = line; added && next < line + count; next++) marks.push([doc.line(next).from, "cm-changed"]);
      if (!added) from += value.length;
      if (!removed) line += count;
    }
    view.dispatch({ changes, effects: changedLines.set.of(marks) });
    if (changes[0]) this.scrollTo(changes[0].from);
  }

  text(): string {
    return this.view.state.doc.toString();
  }

  goTo(line: number): void {
    const { doc } = this.view.state;
    this.view.dispatch({ selection: { anchor: doc.line(Math.min(line, doc.lines)).to }, scrollIntoView: true });
    this.view.focus();
  }

  destroy(): void {
    this.view.destroy();
  }

  private scrollTo(position: number): void {
    const { scrollDOM } = this.view;
    const { top, bottom } = this.view.lineBlockAt(position);
    const isInSight = top >= scrollDOM.scrollTop && bottom + 8 <= scrollDOM.scrollTop + scrollDOM.clientHeight;
    if (!isInSight) scrollDOM.scrollTop = top - scrollDOM.clientHeight / 3;
  }
}
