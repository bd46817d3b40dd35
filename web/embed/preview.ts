// The inside of <chartroom-preview>: values on one side, and what they give on the other.
import { Code } from "./code.js";
import { ask, withChart } from "./core.js";
import { button, h, sentence, Switch } from "./dom.js";
import { type Example, readExample, type View, VIEWS, renderSpec } from "./example.js";
import { openInPlayground, playgroundOf } from "./playground.js";
import { drawReview } from "./review.js";
import { type Printed, select } from "./selection.js";
import { ChartroomError, type Finding, type Review } from "./types.js";

declare const PREVIEW_CSS: string;

const TITLES: Record<View, string> = { manifests: "Manifests", values: "Computed", upgrade: "Upgrade" };
const MAX_FINDINGS = 50;

// Adopted styles need no exception in a Content-Security-Policy.
const styles = new CSSStyleSheet();
styles.replaceSync(PREVIEW_CSS);

export class Preview {
  private readonly app = Object.assign(h("div"), { id: "app", role: "group", ariaLabel: "Chart preview" });
  private readonly findings = Object.assign(h("ul.findings"), { ariaLabel: "Findings", ariaLive: "polite" });
  private readonly output = h("div.pane.output");
  private readonly review = Object.assign(h("div.review"), { tabIndex: 0, role: "region", ariaLabel: TITLES.upgrade });
  private readonly reset = button("button.link", "Reset", () => this.dropEdits());
  private readonly input = h("div.pane");
  private readonly editors = new Map<string, Code>();
  private readonly viewers = new Map<View, Code>();
  private files?: Switch<string>;
  private example!: Example;
  private view: View = "manifests";
  private isRunning = false;
  private isStale = false;
  private isDestroyed = false;

  /** `edits` has the reader's texts, by the name and the original text of their files. */
  constructor(
    private readonly element: HTMLElement,
    private readonly root: ShadowRoot,
    private readonly edits: Map<string, string>,
  ) {
    root.adoptedStyleSheets = [...root.adoptedStyleSheets, styles];
    // The page sees these come from the element and not from a text field, so its shortcuts would fire.
    for (const type of ["keydown", "keypress", "keyup"]) {
      this.app.addEventListener(type, (event) => event.stopPropagation());
    }
    void this.load();
  }

  destroy(): void {
    this.isDestroyed = true;
    for (const code of [...this.editors.values(), ...this.viewers.values()]) code.destroy();
  }

  private async load(): Promise<void> {
    try {
      this.example = await readExample(this.element);
      if (!this.isDestroyed) this.draw();
    } catch (error) {
      const retry = button("button.link", "Try again", () => this.load());
      this.app.replaceChildren(
        Object.assign(h("div.failure", h("p", (error as Error).message), retry), { role: "alert" }),
      );
    }
    if (!this.isDestroyed) this.root.replaceChildren(this.app);
  }

  private draw(): void {
    const {
      values,
      set: { text: typed },
      installed,
      view,
    } = this.example;
    const names = values.map(({ name }) => name);
    this.files = new Switch(names, String, (name) => this.showValues(name));
    const offered = VIEWS.filter((view) => installed || view !== "upgrade");
    const views = new Switch(
      offered,
      (view) => TITLES[view],
      (view) => this.showView(view),
    );
    const set = typed && h("code.set", typed.startsWith("-") ? typed : `--set ${typed}`);
    const panes = h(
      "div.panes",
      h("section", h("header", this.files.dom, this.reset), this.input, set),
      h("section", h("header", views.dom, this.playgroundButton()), this.output),
    );
    this.app.replaceChildren(panes, this.findings);
    this.files.choose(names.at(-1) ?? "");
    views.choose(view);
  }

  private playgroundButton(): HTMLElement | string {
    const address = playgroundOf(this.element);
    if (!address) return "";
    const onclick = (): void => {
      const example = { ...this.edited(), view: this.view };
      openInPlayground(address, example).catch((error: Error) => this.complain(error));
    };
    const ariaLabel = "Open in playground";
    return Object.assign(h("button.link", h("span.long", ariaLabel), h("span.short", "Playground")), {
      ariaLabel,
      onclick,
    });
  }

  /** The example's, with the reader's edits. */
  private edited(): Example {
    const values = this.example.values.map(({ name, text }) => ({ name, text: this.edits.get(name + text) ?? text }));
    return { ...this.example, values };
  }

  private showValues(name: string): void {
    const original = this.example.values.find((file) => file.name === name)?.text ?? "";
    const edit = (text: string): void => {
      if (text === original) this.edits.delete(name + original);
      else this.edits.set(name + original, text);
      void this.refresh();
    };
    const text = this.edits.get(name + original) ?? original;
    const onChange = this.example.isReadOnly ? undefined : edit;
    const editor = this.editors.get(name) ?? new Code(this.root, `Your values: ${name}`, text, onChange);
    this.editors.set(name, editor);
    this.input.replaceChildren(editor.dom);
  }

  private dropEdits(): void {
    for (const { name, text } of this.example.values) this.editors.get(name)?.update(text);
    this.edits.clear();
    void this.refresh();
  }

  private showView(view: View): void {
    this.view = view;
    if (view !== "upgrade" && !this.viewers.has(view)) this.viewers.set(view, new Code(this.root, TITLES[view], ""));
    this.output.replaceChildren(this.viewers.get(view)?.dom ?? this.review);
    void this.refresh();
  }

  /** Edits made during a render wait for it, and then share the next. */
  private async refresh(): Promise<void> {
    this.reset.hidden = this.edits.size === 0;
    this.isStale = true;
    if (this.isRunning) return;
    this.isRunning = true;
    this.app.ariaBusy = "true";
    while (this.isStale && !this.isDestroyed) {
      try {
        await withChart(this.example.files, this.example.installed, () => this.run());
      } catch (error) {
        this.output.classList.add("outdated");
        this.complain(error as Error);
      }
    }
    this.isRunning = false;
    this.app.ariaBusy = "false";
  }

  private async run(): Promise<void> {
    this.isStale = false;
    const { files, flags, showSecrets, templates } = this.example;
    const render = renderSpec(this.edited());
    if (this.view === "upgrade") {
      const review = await ask<Review>({ full: { upgrade: [{ render, flags, showSecrets }, "review"] } });
      this.review.replaceChildren(...drawReview(review, templates));
      this.output.classList.remove("outdated");
      return this.list(review.findings);
    }
    const rendered = await ask<{ manifest: string; objects: Printed[]; computedValues: string }>({ render });
    if (this.isDestroyed) return;
    this.viewers.get("manifests")?.update(select(rendered.manifest, rendered.objects, templates, files));
    this.viewers.get("values")?.update(rendered.computedValues.replace(/\n$/, ""));
    this.output.classList.remove("outdated");
    // A trace is slower, so it waits for a pause in the typing.
    if (!this.isStale) this.list(await ask({ full: { explain: render } }));
  }

  private complain(error: Error): void {
    const found = error instanceof ChartroomError ? error.findings : [];
    this.list(found.length > 0 ? found : [{ kind: "render-error", severity: "error", message: error.message, at: [] }]);
  }

  private list(findings: Finding[]): void {
    const place = ({ file, line, source }: Finding["at"][number]): HTMLElement => {
      const isShown = source === "values" && this.example.values.some(({ name }) => name === file);
      if (!isShown) return h("span.place", source === "set" ? file : `${file}:${line}`);
      return button("button.link.place", `${file}:${line}`, () => {
        this.files?.choose(file);
        this.editors.get(file)?.goTo(line);
      });
    };
    const item = ({ severity, message, at }: Finding): HTMLElement =>
      h(`li.${severity}`, h("b", severity), h("span", ...sentence(message), ...at.slice(0, 2).map(place)));
    const more = findings.length > MAX_FINDINGS ? [h("li", `and ${findings.length - MAX_FINDINGS} more`)] : [];
    this.findings.replaceChildren(...findings.slice(0, MAX_FINDINGS).map(item), ...more);
  }
}
