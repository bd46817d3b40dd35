// The little of the template inspector that loads with the page: what there is to inspect, and the ways to open it.
import type { Engine } from "../engine.js";

/** The render on show. web/src/ui/inspector.rs keeps it up to date. */
export interface Subject {
  engine: Engine;
  /** Gives the engine the chart's files, and returns the render's spec. */
  prepare: () => unknown;
  open: (file: string, line: number) => void;
  /** A render that is `unfit` was stopped or never began, so it is not repeated. */
  state: "busy" | "done" | "unfit";
  /** Whether an upgrade is on show, whose render may differ from this one. */
  isReviewing: boolean;
}

export const link = { subject: undefined as Subject | undefined, events: new EventTarget() };

export function inspect(
  engine: Engine,
  prepare: Subject["prepare"],
  open: Subject["open"],
  state: Subject["state"],
  isReviewing: boolean,
): void {
  link.subject = { engine, prepare, open, state, isReviewing };
  link.events.dispatchEvent(new Event("change"));
}

export const toggleEvaluation = (): unknown => link.events.dispatchEvent(new Event("toggle"));

export function searchFiles(text?: string): void {
  // Where the download fails, the next call tries again.
  import("../editor/tools.js").then((tools) => tools.searchFiles(text)).catch(() => undefined);
}

export function bindSearchKey(): void {
  addEventListener("keydown", (event) => {
    const isPressed = (event.ctrlKey || event.metaKey) && event.shiftKey && event.key.toLowerCase() === "f";
    if (!isPressed || !document.querySelector(".panes") || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    searchFiles(getSelection()?.toString() || undefined);
  });
}
