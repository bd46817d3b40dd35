// Highlighting for YAML with Go or Jinja actions in it. Such a file is seldom valid YAML, so this goes line by line.
// It reads only what is in view, so the end of a text of megabytes is coloured as soon as its start.
import { foldService, StringStream } from "@codemirror/language";
import { EditorState, type Extension, RangeSetBuilder, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, type EditorView, ViewPlugin, type ViewUpdate } from "@codemirror/view";

export interface Syntax {
  yaml: boolean;
  actions?: "go" | "jinja";
}

interface State {
  /** What ends the action or template comment that is open. */
  closer?: RegExp;
  inComment: boolean;
  /** The quote of the YAML string that is open on this line. */
  quote?: string;
  inYamlComment: boolean;
  /** Whether this line has come to its value. */
  inValue: boolean;
  /** The column of the key whose block scalar is open. */
  blockColumn?: number;
  keyColumn: number;
}

export const KEYWORDS = {
  go: "if else end range with define template block break continue".split(" "),
  jinja: "if elif else endif for endfor in is not and or set endset macro endmacro include import from as".split(" "),
};

const LOOK_BACK_LINES = 300;
const OPENER = { go: /^\{\{/, jinja: /^\{[{%#]/ };
const KEY = /^(?:"[^"{]*"|'[^'{]*'|[^\s"'#{}[\],](?:(?!\{\{| #).)*?)(?=\s*:(?:\s|$))/;
const CONSTANT = /^(?:true|false|null|~|[-+]?\d[\d_]*(?:\.\d+)?(?:e[-+]?\d+)?)(?=\s*(?:$|[,\]}])|\s+#)/i;

function openAction(stream: StringStream, state: State, dialect: "go" | "jinja"): string {
  state.inComment = Boolean(stream.match(dialect === "go" ? /^\{\{(?:- )?\/\*/ : /^\{#/));
  if (state.inComment) {
    state.closer = dialect === "go" ? /^\*\/(?: -)?\}\}/ : /^#\}/;
    return "comment";
  }
  state.closer = stream.match("{%", false) ? /^-?%\}/ : /^-?\}\}/;
  stream.match(/^..-?/);
  return "meta";
}

function actionToken(stream: StringStream, state: State, closer: RegExp, dialect: "go" | "jinja"): string | null {
  if (stream.match(closer)) {
    state.closer = undefined;
    return state.inComment ? "comment" : "meta";
  }
  if (state.inComment) {
    stream.match(/^.[^*#]*/s);
    return "comment";
  }
  if (stream.match(/^(?:"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?|`[^`]*`?)/)) return "string";
  if (stream.match(/^(?:\d[\w.]*|(?:true|false|nil|none)\b)/)) return "atom";
  if (stream.match(/^(?:[$.]\w*|[A-Z]\w*)/)) return "variableName";
  if (stream.match(/^\w+/)) return KEYWORDS[dialect].includes(stream.current()) ? "keyword" : "macroName";
  if (stream.eatSpace()) return null;
  stream.next();
  return "punctuation";
}

/** Consumes at least one character, and stops before an action or `end`. */
function skipText(stream: StringStream, { actions }: Syntax, end?: RegExp): void {
  const stop = [actions && OPENER[actions].source.slice(1), end?.source].filter(Boolean).join("|");
  const length = stop ? stream.string.slice(stream.pos + 1).search(stop) : -1;
  if (length < 0) stream.skipToEnd();
  else stream.pos += 1 + length;
}

function yamlToken(stream: StringStream, state: State, syntax: Syntax): string | null {
  if (state.inYamlComment || state.blockColumn !== undefined) {
    skipText(stream, syntax);
    return state.inYamlComment ? "comment" : null;
  }
  if (state.quote) {
    if (stream.eat(state.quote)) state.quote = undefined;
    else if (state.quote === "'" || !stream.match(/^\\./)) skipText(stream, syntax, /["'\\]/);
    return "string";
  }
  if (stream.eatSpace()) return null;
  if (stream.peek() === "#" && /^\s?$/.test(stream.string.charAt(stream.pos - 1))) {
    state.inYamlComment = true;
    return yamlToken(stream, state, syntax);
  }
  if (!state.inValue) {
    state.keyColumn = stream.column();
    if (stream.match(/^(?:---|-)(?=\s|$)/)) return "punctuation";
    if (stream.match(KEY)) {
      state.inValue = true;
      return "propertyName";
    }
  }
  state.inValue = true;
  if (stream.match(/^[|>][-+\d]*\s*$/)) {
    state.blockColumn = Math.min(
      state.keyColumn,
      /^[\s-]*- (?=[|>])/.test(stream.string) ? stream.indentation() : Infinity,
    );
    return "punctuation";
  }
  if (stream.match(/^(?::(?=\s|$)|[[\]{},])/)) return "punctuation";
  if (stream.match(CONSTANT)) return "atom";
  if (stream.match(/^["']/)) {
    state.quote = stream.current();
    return "string";
  }
  skipText(stream, syntax, / #|[,\]}]/);
  return null;
}

function token(stream: StringStream, state: State, syntax: Syntax): string | null {
  const { actions, yaml } = syntax;
  if (stream.sol()) {
    Object.assign(state, { quote: undefined, inYamlComment: false, inValue: false });
    const outdented = stream.indentation() <= (state.blockColumn ?? -1);
    if (outdented && !state.closer && !stream.match(/^\s*(?:$|\{[{%])/, false)) state.blockColumn = undefined;
  }
  if (actions && state.closer) return actionToken(stream, state, state.closer, actions);
  if (actions && stream.match(OPENER[actions], false)) return openAction(stream, state, actions);
  if (yaml) return yamlToken(stream, state, syntax);
  skipText(stream, syntax);
  return null;
}

/** Folds the lines that are indented further than the one at `start`. */
function foldByIndent({ doc }: EditorState, start: number, from: number): { from: number; to: number } | null {
  const first = doc.lineAt(start);
  const depth = first.text.search(/\S/);
  if (!/:\s*(?:[|>][-+]?)?$/.test(first.text) || first.number === doc.lines) return null;
  let [to, end] = [from, from];
  for (const text of doc.iterLines(first.number + 1)) {
    const indent = text.search(/\S/);
    if (indent >= 0 && indent + Number(text.startsWith("- ", indent)) <= depth) break;
    end += text.length + 1;
    if (indent >= 0) to = end;
  }
  return to > from ? { from, to } : null;
}

/** The line to read from, to learn whether line `number` is within a block scalar or an action. */
function restartBefore(doc: Text, number: number, { actions }: Syntax): number {
  const earliest = Math.max(1, number - LOOK_BACK_LINES);
  while (number > earliest && (actions || !/^\S/.test(doc.line(number).text))) number--;
  return number;
}

function colour({ state: { doc }, visibleRanges }: EditorView, syntax: Syntax): DecorationSet {
  const spans: { from: number; to: number; kind: string }[] = [];
  for (const { from, to } of visibleRanges) {
    const state: State = { inComment: false, inYamlComment: false, inValue: false, keyColumn: 0 };
    const [first, last] = [restartBefore(doc, doc.lineAt(from).number, syntax), doc.lineAt(to).number];
    let start = doc.line(first).from;
    for (const text of doc.iterLines(first, last + 1)) {
      for (const stream = new StringStream(text, 4, 2); !stream.eol(); stream.start = stream.pos) {
        const kind = token(stream, state, syntax);
        const span = { from: Math.max(start + stream.start, from), to: Math.min(start + stream.pos, to) };
        const previous = spans.at(-1);
        if (!kind || span.from >= span.to) continue;
        if (previous?.kind === kind && previous.to === span.from) previous.to = span.to;
        else spans.push({ ...span, kind });
      }
      start += text.length + 1;
    }
  }
  const marks = new RangeSetBuilder<Decoration>();
  for (const { from, to, kind } of spans) marks.add(from, to, Decoration.mark({ class: `tok-${kind}` }));
  return marks.finish();
}

export function language(syntax: Syntax): Extension {
  const highlighter = ViewPlugin.define(
    (view) => ({
      marks: colour(view, syntax),
      update({ docChanged, viewportChanged }: ViewUpdate): void {
        if (docChanged || viewportChanged) this.marks = colour(view, syntax);
      },
    }),
    { decorations: ({ marks }) => marks },
  );
  const comments = EditorState.languageData.of(() => [{ commentTokens: { line: "#" } }]);
  return [highlighter, syntax.yaml ? [comments, foldService.of(foldByIndent)] : []];
}
