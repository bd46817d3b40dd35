// Draws the elements that crates/wasm/src/markdown.rs makes of Markdown. Nothing here parses HTML or fetches anything.
import type { Engine } from "./engine.js";

declare const MARKDOWN_CSS: string;

/** A text, or a tag with an address or a first number, and its children. */
type Part = string | [string, string | null, ...Part[]];

const styles = new CSSStyleSheet();
styles.replaceSync(MARKDOWN_CSS);
document.adoptedStyleSheets.push(styles);

/** The text that each element was last asked to show. */
const wanted = new WeakMap<HTMLElement, string>();

/** As GitHub names a heading in an address. */
const slug = (text: string): string =>
  text
    .trim()
    .toLowerCase()
    .replaceAll(/[^\p{L}\p{N} _-]/gu, "")
    .replaceAll(" ", "-");

function link(root: HTMLElement, address: string): HTMLElement {
  const made = Object.assign(document.createElement("a"), { href: address, title: address });
  if (!address.startsWith("#")) return Object.assign(made, { target: "_blank", rel: "noopener noreferrer" });
  // The page's own fragment may hold a review, so a link to a heading must not replace it.
  made.href = "#";
  made.onclick = (event): void => {
    event.preventDefault();
    const headings = Array.from(root.querySelectorAll("h1, h2, h3, h4, h5, h6"));
    headings.find(({ textContent }) => `#${slug(textContent ?? "")}` === address.toLowerCase())?.scrollIntoView();
  };
  return made;
}

function draw(root: HTMLElement, part: Part): Node {
  if (typeof part === "string") return new Text(part);
  const [tag, attribute, ...children] = part;
  const isLink = attribute !== null && tag !== "ol";
  const made = isLink ? link(root, attribute) : document.createElement(tag === "image" ? "span" : tag);
  if (tag === "ol") made.setAttribute("start", attribute ?? "1");
  if (tag === "image") made.className = "image";
  for (const child of children) made.append(draw(root, child));
  return made;
}

/** Where the worker has no answer, the text stays as it is written. */
export async function drawMarkdown(root: HTMLElement, engine: Engine, text: string, isComment: boolean): Promise<void> {
  wanted.set(root, text);
  const { Ok } = await engine.ask<string>({ full: { markdown: { text, isComment } } });
  if (wanted.get(root) !== text) return;
  if (!Ok) return root.replaceChildren(text);
  const drawn = document.createElement("div");
  drawn.className = "markdown";
  for (const part of JSON.parse(Ok) as Part[]) drawn.append(draw(root, part));
  root.replaceChildren(drawn);
}
