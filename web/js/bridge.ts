// What the Yew app calls: the editor, the worker, and browser services that are awkward from Rust.
// web/src/bridge.rs declares the same names.
import { askAgent, hasAgent } from "./agent.js";
import { loadDraft, saveDraft } from "./drafts.js";
import { Editor } from "./editor/editor.js";
import { Engine } from "./engine.js";
import { copyText, fetchFile, readDrop, readLink, readPicked, saveFile } from "./files.js";
import { moveFocus } from "./keyboard.js";

declare const EXAMPLES: unknown;

const examples = (): unknown => EXAMPLES;

Object.assign(globalThis, {
  chartroomBridge: {
    Editor,
    Engine,
    askAgent,
    copyText,
    examples,
    fetchFile,
    hasAgent,
    loadDraft,
    moveFocus,
    readDrop,
    readLink,
    readPicked,
    saveDraft,
    saveFile,
  },
});
