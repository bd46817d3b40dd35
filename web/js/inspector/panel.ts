// The strip under a template: a remark on the whole file, and the box that evaluates an expression at the cursor.
// It lives as long as the file is on show, so it also keeps the file's marks up to date.
import { type Child, element } from "../dom.js";
import { EditorView, type Panel, type ViewUpdate } from "@codemirror/view";
import type { Evaluation, Template } from "./answers.js";
import { runs } from "./cards.js";
import { button, remark, styled } from "./parts.js";
import { link } from "./link.js";
import { mark } from "./marks.js";
import { sections } from "./pointing.js";

/** Lets the next keystroke arrive, and the findings go first. */
const MARKS_PAUSE_MS = 250;
const VALUE_PAUSE_MS = 120;

const NO_UPGRADE = "Values and dimmed lines here are those of an install, not of the upgrade.";

/** Does `work` after a pause, one at a time however often it is asked for. */
function debounced(work: () => Promise<void>, milliseconds: number): () => void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let queue: Promise<unknown> = styled;
  let isQueued = false;
  const enqueue = (): void => {
    if (isQueued) return;
    isQueued = true;
    queue = queue.then(() => ((isQueued = false), work())).catch(reportError);
  };
  return () => {
    clearTimeout(timer);
    timer = setTimeout(enqueue, milliseconds);
  };
}

export class InspectorPanel implements Panel {
  private readonly note = element("div", "file-remark");
  private readonly scope = element("span", "hint");
  private readonly field = element("input", "");
  private readonly result = element("div", "result");
  private readonly box = element("section", "evaluation");
  readonly dom = element("div", "inspector", this.note, this.box);

  private readonly listening = new AbortController();
  private readonly watcher: IntersectionObserver;
  private isInView = false;
  /** The render that the marks are of. */
  private marked?: unknown;
  private firstRun = 0;
  private readonly refreshMarks = debounced(() => this.mark(), MARKS_PAUSE_MS);
  private readonly refreshValue = debounced(() => this.evaluate(), VALUE_PAUSE_MS);

  constructor(private readonly template: Template) {
    const { field, box } = this;
    const { view, choices } = template;
    const placeholder = "An expression, such as .Values | keys";
    Object.assign(field, { placeholder, ariaLabel: "Expression", spellcheck: false, value: choices.expression });
    Object.assign(field, { autocapitalize: "off", autocomplete: "off" });
    field.oninput = (): void => this.ask(field.value);
    const close = Object.assign(
      button("×", () => this.toggle(false), "square"),
      { ariaLabel: "Stop evaluating" },
    );
    box.append(element("div", "question", this.scope, field, close), this.result);
    Object.assign(box, { ariaLabel: "Evaluate", hidden: !choices.isEvaluating });
    box.onkeydown = ({ key }): void => {
      if (key === "Escape") this.toggle(false);
    };
    this.result.ariaLive = "polite";

    const { signal } = this.listening;
    link.events.addEventListener("change", () => this.refresh(), { signal });
    link.events.addEventListener("toggle", () => this.toggle(!choices.isEvaluating), { signal });
    link.events.addEventListener("evaluate", () => this.toggle(true), { signal });
    // An editor behind another tab repeats no render.
    this.watcher = new IntersectionObserver((entries) => {
      this.isInView = entries.at(-1)?.isIntersecting ?? false;
      this.refresh();
    });
    this.watcher.observe(view.dom);
  }

  update({ selectionSet, docChanged }: ViewUpdate): void {
    if (!selectionSet && !docChanged) return;
    this.firstRun = 0;
    this.refreshValue();
  }

  destroy(): void {
    this.listening.abort();
    this.watcher.disconnect();
    this.isInView = false;
  }

  private refresh(): void {
    this.firstRun = 0;
    if (link.subject?.state === "busy") return;
    this.refreshMarks();
    this.refreshValue();
  }

  private toggle(isOpen: boolean): void {
    const { view, choices } = this.template;
    choices.isEvaluating = isOpen;
    this.box.hidden = !isOpen;
    if (!isOpen) return view.focus();
    const { from, to } = view.state.selection.main;
    this.ask(from < to ? view.state.sliceDoc(from, to).replaceAll(/\s*\n\s*/g, " ") : choices.expression);
    this.field.focus();
    this.field.select();
  }

  private ask(expression: string): void {
    if (this.field.value !== expression) this.field.value = expression;
    this.template.choices.expression = expression;
    this.firstRun = 0;
    this.refreshValue();
  }

  private async mark(): Promise<void> {
    const { subject } = link;
    if (!this.isInView || subject?.state === "busy" || subject === this.marked) return;
    const answer = await this.template.marks();
    if (!answer || this.listening.signal.aborted) return;
    this.marked = subject;
    mark(this.template, answer.Ok);
    const remarks = [answer.Ok?.remark, subject?.isReviewing ? { text: NO_UPGRADE } : undefined];
    this.note.replaceChildren(...remarks.flatMap((it) => (it ? [remark(it)] : [])));
    this.refreshValue();
  }

  private async evaluate(): Promise<void> {
    const { template } = this;
    const { view, choices } = template;
    if (!this.isInView || !choices.isEvaluating) return;
    const { expression } = choices;
    const position = view.state.selection.main.from;
    const answer = await template.evaluate(position, expression, this.firstRun);
    const part = expression.trim() ? undefined : await template.part(position);
    if (!answer || expression !== choices.expression || this.listening.signal.aborted) return;
    const pointed = part ? sections(template, position, part.Ok) : [];
    const failure = answer.Err && [element("p", "sentence", answer.Err.message)];
    const drawn = failure || (pointed.length > 0 ? pointed : this.draw(answer.Ok as Evaluation));
    this.scope.textContent = answer.Ok?.line ? `Line ${answer.Ok.line}` : "";
    const height = this.dom.offsetHeight;
    const hadFocus = this.result.contains(document.activeElement);
    this.result.replaceChildren(...element("div", "", ...drawn).childNodes);
    if (hadFocus) this.field.focus();
    // A longer answer must not cover the line that it is about.
    if (this.dom.offsetHeight > height) view.dispatch({ effects: EditorView.scrollIntoView(position) });
  }

  private draw({ variables, error, runs: values }: Evaluation): Child[] {
    if (error) return [element("pre", "at-fault", error)];
    const again = (firstRun: number): void => {
      this.firstRun = firstRun;
      this.refreshValue();
    };
    if (values) return runs(this.template, values, again);
    const names = [".", ...variables].map((name) => button(name, () => this.ask(name), "variable"));
    return [element("p", "hint controls", "In scope:", ...names)];
  }
}
