// Asking the full worker about a template. The types are those of crates/model/src/inspection.rs.
import type { EditorView } from "@codemirror/view";
import type { Answer } from "../engine.js";
import { link, type Subject } from "./link.js";

export interface FileLine {
  file: string;
  line: number;
  text: string;
}

export interface Remark {
  text: string;
  at?: FileLine;
}

export interface Span {
  from: number;
  to: number;
}

export interface FileMarks {
  remark?: Remark;
  unreached: (Span & { reason: Remark; hint: string })[];
  misspelt: (Span & { message: string; meant: string })[];
}

export interface RunValue {
  first: number;
  last: number;
  callers: FileLine[];
  goType?: string;
  text: string;
}

export interface Runs {
  total: number;
  values: RunValue[];
  isMasked: boolean;
  remark?: Remark;
}

export interface NamedTemplate {
  definitions: FileLine[];
  uses: FileLine[];
}

export interface PartValue extends Span {
  label: string;
  runs?: Runs;
  template?: NamedTemplate;
}

export interface Evaluation {
  line: number;
  variables: string[];
  error?: string;
  runs?: Runs;
}

/** What lasts from one file to the next, while the same chart is open. */
interface Choices {
  showSecrets: boolean;
  isEvaluating: boolean;
  expression: string;
}

const choices = new WeakMap<EditorView, Choices>();

/** The subject, once its render is done. */
async function settled(): Promise<Subject> {
  while (!link.subject || link.subject.state === "busy") {
    await new Promise((resolve) => link.events.addEventListener("change", resolve, { once: true }));
  }
  return link.subject;
}

/** One template in an editor. */
export class Template {
  readonly choices: Choices;

  constructor(
    readonly view: EditorView,
    readonly file: string,
  ) {
    this.choices = choices.get(view) ?? { showSecrets: false, isEvaluating: false, expression: "" };
    choices.set(view, this.choices);
  }

  /** The core does not count a byte order mark. */
  get start(): number {
    return Number(this.view.state.sliceDoc(0, 1) === "\uFEFF");
  }

  marks(): Promise<Answer<FileMarks> | undefined> {
    return this.ask("file");
  }

  part(position: number, firstRun = 0): Promise<Answer<PartValue | undefined> | undefined> {
    return this.ask({ part: Math.max(position - this.start, 0) }, firstRun);
  }

  evaluate(position: number, expression: string, firstRun = 0): Promise<Answer<Evaluation> | undefined> {
    return this.ask({ expression: [Math.max(position - this.start, 0), expression] }, firstRun);
  }

  /** Gives nothing if the text or the render changed meanwhile. */
  private async ask<T>(topic: unknown, firstRun = 0): Promise<Answer<T> | undefined> {
    const { view, file } = this;
    const { doc } = view.state;
    const subject = await settled();
    if (view.state.doc !== doc) return undefined;
    const spec = subject.state === "done" && subject.prepare();
    if (!spec) return { Err: { message: "There is nothing to inspect, since the render did not run or was stopped." } };
    const question = { file, topic, firstRun, showSecrets: this.choices.showSecrets };
    const answer = await subject.engine.ask<T>({ full: { inspect: [spec, question] } });
    return view.state.doc === doc && link.subject === subject ? answer : undefined;
  }
}
