// Highlighting for YAML with Go or Jinja actions in it. Such a file is seldom valid YAML, so this goes line by line.
import {
  foldService,
  HighlightStyle,
  StreamLanguage,
  type StringStream,
  syntaxHighlighting,
} from "@codemirror/language";
import type { EditorState, Extension } from "@codemirror/state";
import { tags } from "@lezer/highlight";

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
  const stops = (): unknown => (actions && stream.match(OPENER[actions], false)) || (end && stream.match(end, false));
  if (!actions && !end) return stream.skipToEnd();
  do stream.next();
  while (!stream.eol() && !stops());
}

function yamlToken(stream: StringStream, state: State, syntax: Syntax): string | null {
  if (state.inYamlComment || state.blockColumn !== undefined) {
    skipText(stream, syntax);
    return state.inYamlComment ? "comment" : null;
  }
  if (state.quote) {
    if (stream.eat(state.quote)) state.quote = undefined;
    else if (state.quote === "'" || !stream.match(/^\\./)) skipText(stream, syntax, /^["'\\]/);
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
  skipText(stream, syntax, /^(?: #|[,\]}])/);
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

const CLASSES = [
  "comment",
  "meta",
  "string",
  "atom",
  "keyword",
  "macroName",
  "variableName",
  "propertyName",
  "punctuation",
] as const;
const highlighting = syntaxHighlighting(
  HighlightStyle.define(CLASSES.map((name) => ({ tag: tags[name], class: `tok-${name}` }))),
);

export function language(syntax: Syntax): Extension {
  const parser = StreamLanguage.define<State>({
    startState: () => ({ inComment: false, inYamlComment: false, inValue: false, keyColumn: 0 }),
    token: (stream, state) => token(stream, state, syntax),
    languageData: { commentTokens: { line: "#" } },
  });
  return [parser, highlighting, syntax.yaml ? foldService.of(foldByIndent) : []];
}
