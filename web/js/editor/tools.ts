// Finding, completing and hovering. No chart needs them to show, so editor.ts fetches this afterwards.
import { acceptCompletion } from "@codemirror/autocomplete";
import { search, searchKeymap } from "@codemirror/search";
import type { Extension } from "@codemirror/state";
import { keymap } from "@codemirror/view";

export { assist } from "./assist.js";

export const finding: Extension = [search({ top: true }), keymap.of(searchKeymap)];

export const accepting: Extension = keymap.of([{ key: "Tab", run: acceptCompletion }]);
