// Finding a value by what the chart says of it: comments, schemas and the README.
import assert from "node:assert/strict";
import { configMapChart, eventually, pageTest, serve } from "./harness.js";

const SCHEMA = {
  properties: {
    image: {
      properties: {
        pullPolicy: { $ref: "#/$defs/policy" },
        digest: { type: "string", description: "Pins the image." },
      },
    },
    mode: { anyOf: [{ enum: ["on", "auto"] }, { const: 3 }, { $ref: "#/properties/mode" }] },
  },
  $defs: {
    policy: { type: "string", enum: ["Always", "IfNotPresent"], description: "When the **kubelet** downloads it." },
  },
};

const VALUES = `image:
  pullPolicy: Always
# Keeps \`data\` across restarts, see https://example.com/disks.
# classes:
#   - <fast>
persistence:
  size: 1
mode: auto
restarts: 0
`;

const chart = (files = {}) =>
  configMapChart("  all: {{ toJson .Values | quote }}", {
    "values.yaml": VALUES,
    "values.schema.json": JSON.stringify(SCHEMA),
    "charts/cache/Chart.yaml": "apiVersion: v2\nname: cache\nversion: 1.0.0\n",
    "charts/cache/values.yaml": "policy: lru\n",
    "charts/cache/values.schema.json":
      '{"properties": {"policy": {"enum": ["lru", "lfu"], "description": "Eviction."}}}',
    ...files,
  });

pageTest("search covers comments and descriptions, which are shown as Markdown", async (app, page) => {
  await app.open(chart());
  await app.tab("Values").click();
  const search = page.getByPlaceholder("Search the values");
  const finds = async (words, keys) => {
    await search.fill(words);
    await eventually(async () => assert.deepEqual(await page.locator(".value-tree .name").allTextContents(), keys));
  };
  const comment = page.locator(".story .comment");
  await finds("eviction", ["cache", "policy"]);
  await finds("KUBELET downloads", ["image", "pullPolicy"]);
  await search.press("Enter");
  assert.equal(await comment.locator("strong").innerText(), "kubelet");

  // A key with the word in its name is a closer match than one with it in a comment.
  await finds("restarts", ["persistence", "size", "restarts"]);
  await search.press("Enter");
  await app.shows(page.locator(".story h3").first(), /^restarts$/);
  await app.row("persistence").click();
  assert.equal(await comment.locator("code").innerText(), "data");
  assert.equal(await comment.getByRole("link").getAttribute("href"), "https://example.com/disks");
  assert.match(await comment.innerText(), /\nclasses:\n {2}- <fast>/);
});

pageTest("completion offers a schema's keys and values, and hover gives the type", async (app, page) => {
  await app.open(chart());
  await app.explained();
  const offers = async (before, typed, labels) => {
    await app.write(app.values(), before);
    await page.keyboard.type(typed);
    await eventually(async () => {
      await page.keyboard.press("Control+Space");
      assert.deepEqual(await page.locator(".cm-completionLabel").allTextContents(), labels);
    });
  };
  await offers("image:\n  ", "di", ["digest"]);
  await offers("mode:", " ", ['"on"', "auto", "3"]);
  await offers("cache:\n  policy:", " lf", ["lfu"]);
  // The render fails meanwhile, since the schema allows no such value.
  await offers("image:\n  pullPolicy:", " If", ["IfNotPresent"]);
  await eventually(async () => {
    await page.locator(".cm-completionLabel").click({ timeout: 1000 });
    assert.match(await app.text(app.values()), /IfNotPresent/);
  });
  await app.shows("Manifests", /IfNotPresent/);
  await app.explained();

  const card = page.locator(".cm-tooltip .card");
  await app.values().getByText("pullPolicy").hover();
  await app.shows(card, /string: Always, IfNotPresent[^]*kubelet/);
  await app.editor("values.yaml").getByText("size").hover();
  await app.shows(card, /persistence.size[^]*number/);
});

pageTest("a README is shown as Markdown that runs nothing and fetches nothing", async (app, page) => {
  const asked = [];
  const host = await serve((path) => void asked.push(path));
  const readme = `# Demo

[Jump](#the-end) [Home](${host}/home) [Script](javascript:window.ran=1) ![Logo](${host}/logo.png)

<!-- A note for the generator. -->
<p align="center"><img src="${host}/raw.png" onerror="window.ran=1">Centred</p>
<script>window.ran = 1</script>
<iframe src="${host}/frame"></iframe>

| Key | Default |
|---|---|
| \`size\` | one<br>two |

${"Words.\n\n".repeat(80)}
## The end
`;
  await app.open(chart({ "README.md": readme }));
  await app.file("README.md").click();
  const shown = page.locator(".readme .markdown");
  await shown.getByRole("heading", { name: "Demo" }).waitFor();
  assert.deepEqual(await shown.getByRole("link").allTextContents(), ["Jump", "Home", "Logo"]);
  assert.equal(await shown.getByRole("cell").last().innerText(), "one\ntwo");
  assert.equal(await shown.locator("img, script, iframe").count(), 0);
  assert.match(await shown.innerText(), /Centred[^]*<script>window.ran = 1<\/script>/);
  assert.doesNotMatch(await shown.innerText(), /generator/);
  await shown.getByRole("link", { name: "Jump" }).click();
  assert.ok(await page.locator(".readme").evaluate((it) => it.scrollTop > 500));
  assert.deepEqual([await page.evaluate("window.ran"), asked, new URL(page.url()).hash], [undefined, [], ""]);

  await app.button("Edit").click();
  await app.write(app.editor("README.md"), "# Mine");
  await app.button("Read").click();
  await shown.getByRole("heading", { name: "Mine" }).waitFor();
});
