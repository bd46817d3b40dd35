import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { pageTest, root } from "./harness.js";

const FIRST_LOAD_BYTES = 1_500_000;
const LATER_PARTS = /\/(full-\w+\.(xz|wasm)|tools-\w+\.js)$/;

async function firstLoad(app, page) {
  const addresses = new Set();
  page.context().on("request", (request) => addresses.add(request.url()));
  // The chart must show without them.
  await page.route(LATER_PARTS, () => {});
  await app.visit("index.html");
  await app.shows("Manifests", /kind: Deployment/);
  return [...addresses].filter((address) => !address.startsWith("data:") && !LATER_PARTS.test(address));
}

pageTest(
  "the site asks for nothing outside its own folder",
  async (app, page) => {
    const addresses = await firstLoad(app, page);
    assert.deepEqual(
      addresses.filter((address) => !address.startsWith(app.site)),
      [],
    );
  },
  { visit: false },
);

pageTest(
  "the first load is at most 1.5 MB gzipped",
  async (app, page) => {
    const names = (await firstLoad(app, page)).map((address) => address.slice(app.site.length));
    assert.equal(names.filter((name) => /\.(wasm|xz)$/.test(name)).length, 2);
    const bytes = names.reduce((sum, name) => sum + gzipSync(readFileSync(join(root, "dist", name))).length, 0);
    assert.ok(bytes <= FIRST_LOAD_BYTES, `${bytes} bytes`);
  },
  { visit: false, skip: Boolean(process.env.CHARTROOM_QUICK) && "the quick build is not optimised" },
);

test("every file but those that others link to has a hash in its name", () => {
  const unhashed = readdirSync(join(root, "dist")).filter((name) => !/-[0-9A-Za-z]{8}\.\w+$/.test(name));
  assert.deepEqual(unhashed, ["api.js", "embed.html", "embed.js", "help.html", "index.html"]);
});
