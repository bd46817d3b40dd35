// The small parts that the inspector's cards and lists are made of. All text stays text.
import { type Child, element } from "../dom.js";
import type { FileLine, Remark } from "./answers.js";
import { link } from "./link.js";

declare const INSPECTOR_STYLES: string;

export const button = (text: string, onclick: () => void, className = "link"): HTMLButtonElement =>
  Object.assign(element("button", className, text), { onclick });

export const count = (number: number, noun: string): string =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export function place({ file, line }: FileLine): HTMLElement {
  const made = button(`${file.replace(/(?:^charts\/)?(.*?)templates\/(?:.*\/)?/, "$1")}:${line}`, () =>
    link.subject?.open(file, line),
  );
  return Object.assign(made, { title: `${file}:${line}` });
}

/** A sentence whose code is between backticks. */
export const sentence = (text: string): Child[] =>
  text.split("`").map((part, index) => (index % 2 ? element("code", "", part) : part));

export const remark = ({ text, at }: Remark): HTMLElement =>
  element("p", "sentence", ...sentence(text), at && " ", at && place(at));

/** Settles once the inspector's styles have come, or have failed to. */
export const styled = new Promise((resolve) => {
  const href = new URL(INSPECTOR_STYLES, import.meta.url).href;
  document.head.append(
    Object.assign(document.createElement("link"), { rel: "stylesheet", href, onload: resolve, onerror: resolve }),
  );
});
