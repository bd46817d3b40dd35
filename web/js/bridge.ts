// What the Yew app calls: the editor, the worker, and browser services that are awkward from Rust.
// web/src/bridge.rs declares the same names.
import { askAgent, hasAgent } from "./agent.js";
import { loadDraft, saveDraft } from "./drafts.js";
import { Editor } from "./editor/editor.js";
import { Engine } from "./engine.js";
import { copyText, fetchFile, fetchNamed, readDrop, readLink, readPicked, saveFile } from "./files.js";
import { moveFocus } from "./keyboard.js";
import { absolute, foreignHost, freshId, nameOf, ownAddress, readFragment, reloadForLinks } from "./links.js";
import { fetchListed } from "./repository.js";

declare const EXAMPLES: unknown;

const examples = (): unknown => EXAMPLES;

reloadForLinks();

Object.assign(globalThis, {
  chartroomBridge: {
    Editor,
    Engine,
    absolute,
    askAgent,
    copyText,
    examples,
    fetchFile,
    fetchNamed,
    foreignHost,
    freshId,
    fetchListed,
    hasAgent,
    loadDraft,
    moveFocus,
    nameOf,
    ownAddress,
    readDrop,
    readFragment,
    readLink,
    readPicked,
    saveDraft,
    saveFile,
  },
});
