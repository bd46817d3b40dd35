// A page with previews on it, as a reader works it.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { pageTest, serve } from "../browser/harness.js";
import { shopFiles, unpackSite } from "./installed.js";

export const site = unpackSite();
export const charts = shopFiles();
export const SCRIPT = '<script type="module" src="/chartroom/embed.js"></script>';

/** Serves the site and the charts where the manual has them, and `pages` beside them. */
export const host = (pages, headers) =>
  serve(
    (path) =>
      path.startsWith("/chartroom/")
        ? readFile(join(site, path.slice("/chartroom/".length)))
        : (pages[path] ?? charts[path.replace("/charts/", "")]),
    headers,
  );

export const html = (body) =>
  `<!doctype html><meta charset="utf-8"><link rel="icon" href="/chartroom/embed.js">${body}`;

class Preview {
  constructor(playground, element) {
    Object.assign(this, { playground, element });
  }

  button = (name) => this.element.getByRole("button", { name, exact: true });
  editor = (label) => this.element.locator(`.cm-content[aria-label^="${label}"]`);
  values = () => this.editor("Your values");
  text = (label = "Manifests") => this.playground.text(this.editor(label));
  write = (text) => this.playground.write(this.values(), text);
  shows = (pattern) => this.playground.shows(this.element.locator("#app"), pattern);

  /** Gives the playground in the new tab. */
  async openInPlayground() {
    const opening = this.element.page().context().waitForEvent("page");
    await this.button("Open in playground").click();
    return new this.playground.constructor(await opening);
  }
}

/** `run` gets `open(body)`, and `preview(index)` for an element of the page or of a frame. */
export function readerTest(name, run, options = {}) {
  const start = async (playground, page) => {
    const complaints = [];
    page.on("console", (message) => /Content.Security.Policy/.test(message.text()) && complaints.push(message.text()));
    const open = async (body, files = {}) => page.goto(await host({ ...files, "/index.html": html(SCRIPT + body) }));
    const preview = (index = 0, within = page) =>
      new Preview(playground, within.locator("chartroom-preview").nth(index));
    await run({ open, page, playground, preview });
    assert.deepEqual(complaints, []);
  };
  pageTest(name, start, { visit: false, ...options });
}
