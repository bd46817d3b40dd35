import assert from "node:assert/strict";
import { chartOf, eventually, pageTest } from "./harness.js";

const MAP = "templates/map.yaml";
const HELPERS = "templates/_helpers.tpl";

const FILES = {
  "values.yaml":
    "name: Shop\nports: [80, 443]\nimage: {repository: nginx}\nextra: {enabled: false}\npassword: s3cr3tw0rd\n",
  [HELPERS]: '{{- define "demo.name" -}}\n{{ .Values.name | lower }}\n{{- end }}\n',
  [MAP]: `apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "demo.name" . }}
data:
  {{- range $port := .Values.ports }}
  port{{ $port }}: {{ add . 1 | quote }}
  {{- end }}
  {{- if .Values.extra.enabled }}
  extra: here
  {{- end }}
  image: {{ .Values.image.repositry | default "none" }}
`,
  "templates/secret.yaml": `apiVersion: v1
kind: Secret
metadata:
  name: {{ include "demo.name" $ }}-key
data:
  key: {{ .Values.password | b64enc }}
`,
  "templates/NOTES.txt": "Welcome to {{ .Values.name }}\n",
};

async function start(app, files = {}, shown = MAP) {
  await app.open(chartOf("demo", { ...FILES, ...files }));
  await app.write(app.values(), "");
  await app.file(shown).click();
  await app.settled();
  return app.editor(shown);
}

/** Points at the last character of `text` in the editor, until a card matches. */
async function hover(app, editor, text, pattern) {
  const { page } = app;
  const card = page.locator(".cm-tooltip .inspected");
  await eventually(async () => {
    await page.mouse.move(0, 0);
    await card.waitFor({ state: "detached" });
    await page.mouse.move(...(await pointOf(editor, text)), { steps: 2 });
    await card.waitFor({ timeout: 5000 });
  });
  assert.match(await card.innerText(), pattern);
  return card;
}

const pointOf = (editor, wanted) =>
  editor.evaluate((content, text) => {
    const line = [...content.children].find((it) => it.textContent.includes(text));
    let offset = line.textContent.indexOf(text) + text.length - 1;
    const walker = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
    while (walker.nextNode().length <= offset) offset -= walker.currentNode.length;
    const range = new Range();
    range.setStart(walker.currentNode, offset);
    range.setEnd(walker.currentNode, offset + 1);
    const { x, y, width, height } = range.getBoundingClientRect();
    return [x + width / 3, y + height / 2];
  }, wanted);

const click = async (app, editor, text) => app.page.mouse.click(...(await pointOf(editor, text)));
const dimmed = async (editor) => (await editor.locator(".unreached").allTextContents()).join("").trim();
const activeLine = (editor) => editor.locator(".cm-activeLine");

pageTest("hovering shows the value of a dot, a variable and a stage, for each run", async (app) => {
  const editor = await start(app);
  await hover(app, editor, "add .", /^\.\s+Run 1 · float64\s+80\s+Run 2 · float64\s+443$/);
  await hover(app, editor, "port{{ $port", /^\$port\s+Run 1.*80.*Run 2.*443$/s);
  await hover(app, editor, "1 | quote", /^… \| quote\s+Run 1 · string\s+"\\"81\\""/);

  await app.file(HELPERS).click();
  const card = await hover(
    app,
    app.editor(HELPERS),
    "| lower",
    /All 2 runs · string · from map.yaml:4, secret.yaml:4\s+"shop"/,
  );
  await card.getByRole("button", { name: "secret.yaml:4" }).click();
  await app.shows(activeLine(app.editor("templates/secret.yaml")), /-key/);
});

pageTest("many runs are shown a page at a time", async (app) => {
  const editor = await start(app, { [MAP]: "{{ range $n := until 350 }}{{ end }}" });
  const card = await hover(app, editor, "$n", /Runs 1–100 of 350/);
  await card.getByRole("button", { name: "Last" }).click();
  await app.shows(card, /Run 350 · int\s+349\s+Runs 251–350 of 350\s+Earlier$/);
  await card.getByRole("button", { name: "Earlier" }).click();
  await app.shows(card, /Runs 151–250 of 350/);
});

pageTest("a secret is hidden until it is asked for", async (app) => {
  const editor = await start(app, {}, "templates/secret.yaml");
  const card = await hover(app, editor, ".Values.password", /\(hidden\)/);
  assert.doesNotMatch(await card.innerText(), /s3cr3t/);
  await card.getByRole("button", { name: "Show secrets" }).click();
  await app.shows(card, /"s3cr3tw0rd"/);
});

pageTest("the box evaluates in the scope of the cursor's line, and follows edits and failures", async (app, page) => {
  const editor = await start(app, { [MAP]: FILES[MAP].replaceAll("\n", "\r\n") });
  const before = await app.manifests();
  const box = page.getByRole("region", { name: "Evaluate" });
  await click(app, editor, "  port");
  await app.button("Evaluate an expression").click();
  await app.shows(box, /Line 7.*In scope:\s+\.\s+\$\s+\$port/s);
  await page.keyboard.type("mul $port 2");
  await app.shows(box, /Run 1 · int64\s+160\s+Run 2 · int64\s+886/);
  await click(app, editor, "kind");
  await app.shows(box, /Line 2.*undefined variable "\$port"/s);
  await box.getByRole("textbox").fill('(set .Values "name" "changed").name');
  await app.shows(box, /"changed"/);
  assert.equal(await app.manifests(), before);

  await box.getByRole("textbox").fill(".Values.name");
  await app.write(app.values(), "name: Other\nimage: null");
  await app.problem().waitFor();
  await app.shows(box, /"Other"/);
  await hover(app, editor, ".repositry", /The render failed here: nil pointer/);
  await box.getByRole("textbox").press("Escape");
  await box.waitFor({ state: "hidden" });
  await page.keyboard.press("ControlOrMeta+e");
  await app.shows(box, /"Other"/);
});

pageTest("lines that never ran are dimmed, with the condition that kept them out", async (app) => {
  const editor = await start(app);
  await eventually(async () => assert.equal(await dimmed(editor), "extra: here"));
  assert.match(await editor.locator('[data-hint="false"]').innerText(), /if \.Values\.extra\.enabled/);
  await hover(app, editor, "extra: here", /^Never ran, because \.Values\.extra\.enabled is false\./);
  await app.write(app.values(), "extra: {enabled: true}\nports: []");
  await eventually(async () => assert.match(await dimmed(editor), /^port.*quote \}\}$/));

  await app.open(chartOf("other", { [MAP]: "{{ if .Values.nope }}a: 1{{ end }}" }));
  await app.file(MAP).click();
  await app.shows(app.page.locator(".file-remark"), /writes nothing/);
  assert.equal(await dimmed(editor), "a: 1");
});

pageTest("the output follows the template that is open", async (app, page) => {
  await start(app);
  const selected = page.locator(".object-list [aria-selected=true]");
  await app.shows(selected, /^shop$/);
  await app.file("templates/secret.yaml").click();
  await app.shows(selected, /^shop-key$/);
  await app.file("templates/NOTES.txt").click();
  await page.getByRole("tabpanel", { name: "Notes" }).waitFor();
  await app.file(MAP).click();
  await page.getByRole("tabpanel", { name: "Manifests" }).waitFor();
  await app.shows(selected, /^shop$/);
});

pageTest("a template's name leads to its definition and its uses", async (app, page) => {
  const editor = await start(app);
  await hover(app, editor, '"demo.name', /Defined in _helpers.tpl:1\s+2 uses/);
  await page.keyboard.down("ControlOrMeta");
  await click(app, editor, '"demo.name');
  await page.keyboard.up("ControlOrMeta");
  await app.shows(activeLine(app.editor(HELPERS)), /define "demo.name"/);
  await click(app, app.editor(HELPERS), '"demo.name');
  await page.keyboard.press("F12");
  const uses = page.getByRole("dialog", { name: 'Uses of "demo.name"' });
  await uses.getByTitle("templates/secret.yaml:4").click();
  await app.shows(activeLine(app.editor("templates/secret.yaml")), /-key/);
});

pageTest("all files are searched, also while the chart is broken", async (app, page) => {
  const editor = await start(app);
  await app.write(editor, "{{ if .Values.PassWord");
  await app.problem().waitFor();
  await page.getByLabel("Find a file").fill("password");
  await app.button("Search inside files").click();
  const dialog = page.getByRole("dialog", { name: "Search all files" });
  await app.shows(dialog, /3 lines.*map.yaml.*secret.yaml.*values.yaml/s);
  await page.keyboard.press("Escape");
  await dialog.waitFor({ state: "detached" });
  await page.keyboard.press("ControlOrMeta+Shift+f");
  await dialog.getByRole("textbox").fill("b64enc");
  await page.keyboard.press("Enter");
  await app.shows(activeLine(app.editor("templates/secret.yaml")), /b64enc \}\}$/);
});

pageTest("a key that is nearly a declared one is marked, and can be put right", async (app) => {
  const editor = await start(app);
  await app.shows(editor.locator(".misspelt"), /^repositry$/);
  const card = await hover(
    app,
    editor,
    ".repositry",
    /declares no \.Values\.image\.repositry\. Did you mean repository\?/,
  );
  await card.getByRole("button", { name: "Change it" }).click();
  await app.shows("Manifests", /image: nginx/);
  await editor.locator(".misspelt").waitFor({ state: "detached" });
});

pageTest("the inspector says that it does not apply to an upgrade or to Jinja", async (app, page) => {
  await app.button("Upgrade").click();
  await page.getByRole("tab", { name: "Upgrade to" }).click();
  await app.shows(page.locator(".file-remark"), /those of an install, not of the upgrade/);
  await app.button("Preview").click();
  await app.example("Jinja");
  await app.shows(page.locator(".file-remark"), /Go templates only, and this one is Jinja/);
});
