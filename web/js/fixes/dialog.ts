// Shows an edit to the user's values before it is made: first how far the search has come, then the account and the diff.
import { button, h, sentence } from "../dom.js";
import type { Step } from "../engine.js";

interface Group {
  heading: string;
  lines: string[];
  isOpen: boolean;
  isFolded: boolean;
}

interface EditedFile {
  name: string;
  text: string;
  hunks: { heading: string; lines: { change: keyof typeof LINE_TAGS; text: string }[] }[];
}

export interface Preview {
  summary: string;
  cautions: string[];
  account: Group[];
  files: EditedFile[];
}

const LINE_TAGS = { same: "div", removed: "del", added: "ins" };

function withAttributes<T extends HTMLElement>(element: T, attributes: Record<string, string>): T {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

function group({ heading, lines, isOpen, isFolded }: Group): HTMLElement {
  const list = h("ul");
  for (const line of lines) list.append(h("li", ...sentence(line)));
  const summary = h("summary", heading, " ", h("span.badge", `${lines.length}`));
  const details = h(isOpen ? "details.undecided" : "details", summary, withAttributes(list, { "aria-label": heading }));
  return Object.assign(details, { open: !isFolded });
}

function diff({ name, hunks }: EditedFile): HTMLElement {
  const rows = h("div.diff");
  for (const { heading, lines } of hunks) {
    rows.append(h("div.hunk", heading));
    for (const { change, text } of lines) rows.append(h(`${LINE_TAGS[change]}.line`, text));
  }
  return withAttributes(h("section.edited-file", h("h3", name), rows), { "aria-label": `Edit to ${name}` });
}

export class EditDialog {
  /** Gives the edit if the user accepts it. */
  readonly closed: Promise<Preview | undefined>;
  /** Called if the dialog closes before there is anything to show. */
  onStop?: () => void;
  private accepted?: Preview;
  private readonly dialog = h("dialog.edit") as HTMLDialogElement;
  private readonly progress = withAttributes(document.createElement("progress"), { "aria-label": "Progress" });
  private readonly status = h("span", "Trying changes, and rendering each…");
  private readonly content = h("div.content", h("p.searching", this.progress, this.status));
  private readonly dismiss = button("button.outlined", "Stop", () => this.dialog.close());
  private readonly actions = h("div.actions", this.dismiss);

  constructor(title: string) {
    const { dialog } = this;
    withAttributes(dialog, { "aria-label": title, "aria-busy": "true" });
    dialog.append(h("div.bar", h("h2", title)), this.content, this.actions);
    dialog.onmousedown = ({ target, detail }): void => {
      // A stray click must not end a long search.
      if (target === dialog && detail < 2 && !this.onStop) dialog.close();
    };
    this.closed = new Promise((resolve) => {
      dialog.onclose = (): void => {
        this.onStop?.();
        dialog.remove();
        resolve(this.accepted);
      };
    });
    document.body.append(dialog);
    dialog.showModal();
  }

  advance({ renders, settled, total }: Step): void {
    if (settled > 0) this.progress.value = settled / total;
    this.status.textContent = `${settled} of ${total} decided, in ${renders} ${renders === 1 ? "render" : "renders"}`;
  }

  fail(message: string): void {
    this.finish("Close", withAttributes(h("p.refusal", ...sentence(message)), { role: "alert" }));
  }

  /** `finding` is the message of the finding that it mends. */
  show(preview: Preview, finding?: string): void {
    const { summary, cautions, account, files } = preview;
    const parts = [h("p.summary", ...sentence(summary))];
    if (finding) parts.push(h("p.finding-text", ...sentence(finding)));
    parts.push(...cautions.map((caution) => h("p.caution", ...sentence(caution))));
    const edit = files.length > 0 ? files.map(diff) : [h("p.hint", "No file needs to change.")];
    const columns = [h("div", ...edit)];
    if (account.length > 0) columns.unshift(h("div.account", ...account.map(group)));
    this.finish(files.length > 0 ? "Cancel" : "Close", h("div.lead", ...parts), h("div.columns", ...columns));
    if (files.length === 0) return;
    const apply = button("button.primary", "Apply", () => {
      this.accepted = preview;
      this.dialog.close();
    });
    this.actions.prepend(h("span.hint", "Proven by a render. Undo takes it back."));
    this.actions.append(apply);
    apply.focus();
  }

  private finish(dismissal: string, ...content: HTMLElement[]): void {
    this.onStop = undefined;
    this.dialog.setAttribute("aria-busy", "false");
    this.content.replaceChildren(...content);
    this.dismiss.textContent = dismissal;
  }
}
