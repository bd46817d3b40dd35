// Finding, completing and hovering. No chart needs them to show, so editor.ts fetches this afterwards.
import { acceptCompletion } from "@codemirror/autocomplete";
import { search, searchKeymap } from "@codemirror/search";
import type { Extension } from "@codemirror/state";
import { keymap } from "@codemirror/view";
import type { Engine } from "../engine.js";
import { hovering, inspector } from "../inspector/inspector.js";
import { assist } from "./assist.js";
import type { Syntax } from "./language.js";

export { search as searchFiles } from "../inspector/lists.js";

/** Completion and hover for the file that the protocol calls `source`, and for a template the inspector. */
export function assisting(engine: Engine, source: unknown, syntax: Syntax): Extension {
  const file = syntax.actions && (source as { chart?: string }).chart;
  if (!file) return assist(engine, source, syntax);
  return [assist(engine, source, syntax, (documented) => hovering(file, documented)), inspector(file)];
}

export const finding: Extension = [search({ top: true }), keymap.of(searchKeymap)];

export const accepting: Extension = keymap.of([{ key: "Tab", run: acceptCompletion }]);
