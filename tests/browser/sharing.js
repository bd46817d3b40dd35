// Shared reviews, made and read without chartroom.
import { join } from "node:path";
import { deflateSync, inflateSync } from "node:zlib";
import { folderOf, root } from "./harness.js";

export const FIXTURE = join(root, "crates/share/tests/share/fixtures/format-1");

export const fragmentOf = (review) =>
  `#review=1.${deflateSync(JSON.stringify({ chartroomReview: 1, ...review })).toString("base64url")}`;

export const contentsOf = (link) => JSON.parse(inflateSync(Buffer.from(link.split("#review=2.")[1], "base64url")));

export const fileOf = (text) => join(folderOf("files", { "a.review.json": text }), "a.review.json");

/** A chart and values alone. */
export function plain(values, template = 'kind: ConfigMap\ndata:\n  size: "{{ .Values.size }}"\n') {
  return {
    chart: { files: { "Chart.yaml": "apiVersion: v2\nname: demo\nversion: 1.0.0\n", "templates/all.yaml": template } },
    inputs: { values: [{ name: "my-values.yaml", text: values }] },
  };
}

/** Pastes a link into the address bar of the open page, which then has to load itself anew. */
export async function follow(app, link) {
  await Promise.all([app.page.waitForEvent("load"), app.page.goto(link)]);
  await app.settled();
}

/** The link in the open Share dialog. */
export const linkOf = (app) => app.page.locator('.ways[aria-busy="false"]').getByLabel("Link").inputValue();
