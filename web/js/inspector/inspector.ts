// The template inspector, as an extension of the editor. The full worker knows the answers; this shows them.
import type { Extension } from "@codemirror/state";
import { EditorView, keymap, showPanel } from "@codemirror/view";
import { type PartValue, Template } from "./answers.js";
import { showUses } from "./cards.js";
import { link } from "./link.js";
import { marks } from "./marks.js";
import { InspectorPanel } from "./panel.js";

export { hovering } from "./pointing.js";

export function inspector(file: string): Extension {
  function withName(view: EditorView, position: number, act: (part: PartValue, line: number) => void): boolean {
    const { number } = view.state.doc.lineAt(position);
    void new Template(view, file).part(position).then((answer) => answer?.Ok?.template && act(answer.Ok, number));
    return true;
  }

  /** From a use to the definition, and from there to the uses. */
  function follow(part: PartValue, line: number): void {
    const [definition] = part.template?.definitions ?? [];
    if (!definition || (definition.file === file && definition.line === line)) showUses(part);
    else link.subject?.open(definition.file, definition.line);
  }

  return [
    marks,
    showPanel.of((view) => new InspectorPanel(new Template(view, file))),
    keymap.of([
      { key: "Mod-e", run: () => link.events.dispatchEvent(new Event("evaluate")) },
      {
        key: "F12",
        run: (view) => withName(view, view.state.selection.main.head, follow),
        shift: (view) => withName(view, view.state.selection.main.head, showUses),
      },
    ]),
    EditorView.domEventHandlers({
      click(event, view) {
        const position = event.ctrlKey || event.metaKey ? view.posAtCoords(event) : null;
        return position !== null && withName(view, position, follow);
      },
    }),
  ];
}
