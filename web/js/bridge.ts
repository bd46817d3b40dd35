// Starts the Yew app, and gives it the editor, the worker, and browser services that are awkward from Rust.
// web/src/bridge.rs declares the same names.
import startApp from "chartroom-web";
import { askAgent, hasAgent } from "./agent.js";
import { countDoubleClicksOnce } from "./clicks.js";
import { compile } from "./download.js";
import { Editor } from "./editor/editor.js";
import { Engine } from "./engine.js";
import { drawComparison, editEnvironments } from "./environments/index.js";
import { copyText, fetchFile, fetchNamed, readDrop, readLink, readPicked, saveFile, stopDownloads } from "./files.js";
import { chooseEdit, findFixes, forgetFixes } from "./fixes/index.js";
import { askHow } from "./how/open.js";
import { bindSearchKey, inspect, searchFiles, toggleEvaluation } from "./inspector/link.js";
import { bindUndoKeys, moveFocus } from "./keyboard.js";
import {
  absolute,
  foreignHost,
  freshId,
  nameOf,
  ownAddress,
  readFragment,
  reloadForLinks,
  wholeReview,
} from "./links.js";
import { noteWork, openReleases, startReleases } from "./releases/page.js";
import { fetchListed } from "./repository.js";
import { readRecord, writeRecords } from "./saved/database.js";
import { downloadDraft } from "./saved/entries.js";
import { chooseWork, followingWork, readDraftFile, resumeWork, saveVersion, saveWork } from "./saved/work.js";

declare const EXAMPLES: unknown, PAGE_WASM: string;

const examples = (): unknown => EXAMPLES;
/** The text shows as it is written until its elements are drawn, and stays so if their script cannot be had. */
function showMarkdown(root: HTMLElement, engine: Engine, text: string, isComment: boolean): void {
  root.textContent = isComment ? text : "";
  import("./markdown.js").then(
    (it) => it.drawMarkdown(root, engine, text, isComment),
    () => (root.textContent = text),
  );
}
const writeRecord = (key: string, record: unknown): Promise<void> => writeRecords([[key, record]]);

reloadForLinks();
countDoubleClicksOnce();
bindUndoKeys();
bindSearchKey();

Object.assign(globalThis, {
  chartroomBridge: {
    Editor,
    Engine,
    absolute,
    askAgent,
    askHow,
    chooseEdit,
    chooseWork,
    copyText,
    downloadDraft,
    drawComparison,
    editEnvironments,
    examples,
    fetchFile,
    fetchListed,
    fetchNamed,
    findFixes,
    followingWork,
    foreignHost,
    forgetFixes,
    freshId,
    hasAgent,
    inspect,
    moveFocus,
    nameOf,
    noteWork,
    openReleases,
    ownAddress,
    readDraftFile,
    readDrop,
    readFragment,
    readLink,
    readPicked,
    readRecord,
    resumeWork,
    saveFile,
    saveVersion,
    saveWork,
    searchFiles,
    showMarkdown,
    startReleases,
    stopDownloads,
    toggleEvaluation,
    wholeReview,
    writeRecord,
  },
});

void startApp({ module_or_path: compile(PAGE_WASM) });
