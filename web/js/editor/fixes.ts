// A button at the end of each line that has a fix.
import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";

export interface Fix {
  title: string;
  /** Shows the edit. */
  open: () => void;
}

class FixButton extends WidgetType {
  constructor(private readonly fix: Fix) {
    super();
  }

  // Its word comes from the style sheet, so that it is never copied or found as part of the file.
  toDOM(): HTMLElement {
    const title = `Fix: ${this.fix.title.replaceAll("`", "")}`;
    const button = Object.assign(document.createElement("button"), { className: "cm-fix", title, tabIndex: -1 });
    button.setAttribute("aria-label", title);
    button.onmousedown = (event): void => event.preventDefault();
    button.onclick = (): void => this.fix.open();
    return button;
  }
}

/** Each fix with the position where its line ends, in place of those before. */
export const setFixes = StateEffect.define<[number, Fix][]>();

export const fixButtons = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(buttons, { effects, changes }) {
    const fixes = effects.find((effect) => effect.is(setFixes))?.value as [number, Fix][] | undefined;
    if (!fixes) return buttons.map(changes);
    const ranges = fixes.map(([end, fix]) => Decoration.widget({ widget: new FixButton(fix), side: 1 }).range(end));
    return Decoration.set(ranges, true);
  },
  provide: (field) => EditorView.decorations.from(field),
});
