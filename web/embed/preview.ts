// The inside of <chartroom-preview>: values on one side, and what they give on the other.
import { drawChanges } from "./changes.js";
import { Code } from "./code.js";
import { copyButton } from "./copy.js";
import { ask, isFull, loadFull, startLean, withChart } from "./core.js";
import { button, h, sentence, Switch, word } from "../js/dom.js";
import { type Example, readExample, type View, VIEWS, renderSpec } from "./example.js";
import { openInPlayground, playgroundOf } from "./playground.js";
import { drawReview } from "./review.js";
import { type Manifest, print, type Printed, select } from "./selection.js";
import { ChartroomError, type Finding, type Review } from "./types.js";

// web/build/bundle.js writes these in. A user's bundler finds the files by this form of address.
declare const PREVIEW_CSS: string, LEAN_SCRIPT: string, LEAN_WASM: string, KEYS_WASM: string;
const LEAN = {
  script: new URL(LEAN_SCRIPT, import.meta.url).href,
  wasm: new URL(LEAN_WASM, import.meta.url).href,
  size: Infinity,
};
const KEYS = { wasm: new URL(KEYS_WASM, import.meta.url).href, size: Infinity };

/** `Rendered` of crates/protocol. */
interface Rendered {
  manifest: string;
  objects: Printed[];
  computedValues: string;
}

const TITLES: Record<View, string> = {
  manifests: "Manifests",
  changes: "Changes",
  values: "Computed",
  upgrade: "Upgrade",
};
const MAX_FINDINGS = 50;

// Adopted styles need no exception in a Content-Security-Policy.
const styles = new CSSStyleSheet();
styles.replaceSync(PREVIEW_CSS);

export class Preview {
  private readonly app = Object.assign(h("div"), { id: "app", role: "group", ariaLabel: "Chart preview" });
  private readonly findings = Object.assign(h("ul.findings"), { ariaLabel: "Findings", ariaLive: "polite" });
  private readonly output = h("div.pane.output");
  private readonly review = Object.assign(h("div.review"), { tabIndex: 0, role: "region", ariaLabel: TITLES.upgrade });
  private readonly changes = Object.assign(h("div.review"), { tabIndex: 0, role: "region", ariaLabel: TITLES.changes });
  private readonly reset = button("button.link", "Reset", () => this.dropEdits());
  private readonly copyOutput = copyButton("Copy the output", () => `${this.viewers.get(this.view)?.text()}\n`);
  private readonly input = h("div.pane");
  private readonly editors = new Map<string, Code>();
  private readonly viewers = new Map<View, Code>();
  private files?: Switch<string>;
  private example!: Example;
  private shownFile = "";
  /** What the chart's defaults give, once that has been asked. */
  private defaults?: { manifests?: Manifest[] };
  private view: View = "manifests";
  private isRunning = false;
  private isStale = false;
  private awaitsFindings = false;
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
    startLean(LEAN, KEYS);
    try {
      this.example = await readExample(this.element);
      if (!this.isDestroyed) this.draw();
    } catch (error) {
      const retry = button("button.link", "Try again", () => this.load());
      this.app.replaceChildren(
        Object.assign(h("div.failure", h("p", ...sentence((error as Error).message)), retry), { role: "alert" }),
      );
      this.reveal();
    }
  }

  /** The placeholder stays until there is something to show, so that the page around it moves only once. */
  private reveal(): void {
    if (!this.isDestroyed && !this.app.parentNode) this.root.replaceChildren(this.app);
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
    const offered = VIEWS.filter((it) => it !== "changes" && (installed || it !== "upgrade"));
    const copyValues = copyButton("Copy the values", () => this.editors.get(this.shownFile)?.text() ?? "");
    this.reset.hidden = this.example.isReadOnly;
    const views = new Switch<View>(
      view === "changes" ? [view, ...offered] : offered,
      (view) => TITLES[view],
      (view) => this.showView(view),
    );
    const set = typed && h("code.set", typed.startsWith("-") ? typed : `--set ${typed}`);
    const panes = h(
      "div.panes",
      h("section", h("header", this.files.dom, this.reset, copyValues), this.input, set),
      h("section", h("header", views.dom, this.copyOutput, this.playgroundButton()), this.output),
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
    this.shownFile = name;
    this.input.replaceChildren(editor.dom);
  }

  private dropEdits(): void {
    for (const { name, text } of this.example.values) this.editors.get(name)?.update(text);
    this.edits.clear();
    void this.refresh();
  }

  private showView(view: View): void {
    this.view = view;
    const isText = view === "manifests" || view === "values";
    if (isText && !this.viewers.has(view)) this.viewers.set(view, new Code(this.root, TITLES[view], ""));
    this.output.replaceChildren(this.viewers.get(view)?.dom ?? (view === "changes" ? this.changes : this.review));
    this.copyOutput.hidden = !isText;
    void this.refresh();
  }

  /** Edits made during a render wait for it, and then share the next. */
  private async refresh(): Promise<void> {
    this.reset.toggleAttribute("disabled", this.edits.size === 0);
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
      this.reveal();
    }
    this.isRunning = false;
    this.app.ariaBusy = "false";
  }

  private async run(): Promise<void> {
    this.isStale = false;
    const { files, flags, showSecrets, templates } = this.example;
    const render = renderSpec(this.edited());
    if (this.view === "upgrade") {
      if (!isFull()) {
        this.review.replaceChildren(Object.assign(h("p", "Loading the review…"), { role: "status" }));
        return this.explainLater();
      }
      const review = await ask<Review>({ full: { upgrade: [{ render, flags, showSecrets }, "review"] } });
      this.review.replaceChildren(...drawReview(review, templates));
      this.output.classList.remove("outdated");
      return this.list(review.findings);
    }
    const rendered = await ask<Rendered>({ render });
    const manifests = select(rendered.manifest, rendered.objects, templates);
    if (this.view === "changes") this.changes.replaceChildren(...drawChanges(await this.ofDefaults(), manifests));
    if (this.isDestroyed) return;
    this.viewers.get("manifests")?.update(print(manifests, templates, files));
    this.viewers.get("values")?.update(rendered.computedValues.replace(/\n$/, ""));
    this.output.classList.remove("outdated");
    this.reveal();
    if (!isFull()) return this.explainLater();
    // A trace is slower, so it waits for a pause in the typing.
    if (!this.isStale) this.list(await ask({ full: { explain: render } }));
  }

  private async ofDefaults(): Promise<Manifest[] | undefined> {
    const render = renderSpec({ ...this.example, values: [], set: { text: "", settings: [] } });
    try {
      if (!this.defaults) {
        const { manifest, objects } = await ask<Rendered>({ render });
        this.defaults = { manifests: select(manifest, objects, this.example.templates) };
      }
    } catch (error) {
      // Without findings it is not the chart that failed, but a download or the worker.
      if (!(error instanceof ChartroomError) || error.findings.length === 0) throw error;
      this.defaults = {};
    }
    return this.defaults.manifests;
  }

  /** Findings and reviews take the full build, which is fetched only now that the example shows. */
  private explainLater(): void {
    this.list([]);
    if (this.awaitsFindings) return;
    this.awaitsFindings = true;
    void loadFull()
      .finally(() => (this.awaitsFindings = false))
      .then(
        () => this.refresh(),
        ({ message }: Error) => {
          this.review.replaceChildren(
            h(
              "p",
              button("button.link", "Try again", () => this.refresh()),
            ),
          );
          this.list([{ kind: "render-error", severity: "info", message, at: [] }]);
        },
      );
  }

  private complain(error: Error): void {
    const found = error instanceof ChartroomError ? error.findings : [];
    this.list(found.length > 0 ? found : [{ kind: "render-error", severity: "error", message: error.message, at: [] }]);
  }

  private list(findings: Finding[]): void {
    const place = ({ file, line, source }: Finding["at"][number]): HTMLElement => {
      const isShown = source === "values" && this.example.values.some(({ name }) => name === file);
      if (!isShown) return h("span.place", word(source === "set" ? file : `${file}:${line}`));
      return button("button.link.place", `${file}:${line}`, () => {
        this.files?.choose(file);
        this.editors.get(file)?.goTo(line);
      });
    };
    const item = ({ severity, message, at }: Finding): HTMLElement =>
      h(
        `li.${severity}`,
        h("b", severity),
        h("span", ...sentence(message), ...at.slice(0, 2).flatMap((it) => [" ", place(it)])),
      );
    const more = findings.length > MAX_FINDINGS ? [h("li", `and ${findings.length - MAX_FINDINGS} more`)] : [];
    this.findings.replaceChildren(...findings.slice(0, MAX_FINDINGS).map(item), ...more);
  }
}
