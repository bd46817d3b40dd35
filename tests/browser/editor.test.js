import assert from "node:assert/strict";
import { pageTest } from "./harness.js";

const TEMPLATE = "templates/deployment.yaml";

const tokens = (editor, kind) => editor.locator(`.tok-${kind}`).allTextContents();

async function complete(app, page, editor, before, typed, offered) {
  await app.write(editor, before);
  await page.keyboard.type(typed);
  await app.shows(page.locator(".cm-tooltip-autocomplete"), offered);
}

pageTest("YAML and the actions in it are told apart", async (app) => {
  const editor = app.editor(TEMPLATE);
  await app.write(editor, '# note\nkey: "a{{ if .Values.x | not }}b" {{/* why\n*/}}\nbody: |\n  inner: 1\nlast: 2');
  assert.deepEqual(await tokens(editor, "propertyName"), ["key", "body", "last"]);
  assert.deepEqual(await tokens(editor, "comment"), ["# note", "{{/* why", "*/}}"]);
  assert.deepEqual(await tokens(editor, "string"), ['"a', 'b"']);
  assert.deepEqual(await tokens(editor, "keyword"), ["if"]);
  assert.deepEqual(await tokens(editor, "macroName"), ["not"]);
  assert.deepEqual(await tokens(editor, "variableName"), [".Values.x"]);
});

pageTest("Jinja is highlighted and completes", async (app, page) => {
  await app.example("Jinja");
  const editor = app.editor("templates/configmap.yaml.j2");
  assert.deepEqual(await tokens(editor, "keyword"), ["for", "in", "endfor"]);
  await complete(app, page, editor, "a: {{ Values.labels", ".", /team\s*"platform"/);
});

pageTest("values and functions complete in a template that is not yet whole", async (app, page) => {
  const editor = app.editor(TEMPLATE);
  await complete(app, page, editor, "a: {{ .Values.image", ".rep", /^repository\s*"nginx"$/);
  await complete(app, page, editor, "a: {{ .Values.env | ", "trimSu", /trimSuffix\s*SUFFIX/);
  await page.locator(".cm-tooltip-autocomplete li").first().click();
  await app.shows(TEMPLATE, /\| trimSuffix$/);
});

pageTest("keys complete in a values file", async (app, page) => {
  await complete(app, page, app.values(), "resources:\n  # comment\n  requests:\n    ", "me", /^memory\s*"64Mi"$/);
  await app.write(app.values(), "image:\n  rep");
  await app.problem().waitFor();
  await page.keyboard.press("Control+Space");
  await app.shows(page.locator(".cm-tooltip-autocomplete"), /repository/);
});

pageTest("a subchart's template completes from its own values", async (app, page) => {
  await app.example("Subcharts");
  await app.button("Open charts/cache/templates/configmap.yaml").click();
  await complete(app, page, app.editor("charts/cache/templates/configmap.yaml"), "a: {{ .Values", ".mem", /"256mb"/);
});

pageTest("hovering shows a computed value or what a function does", async (app, page) => {
  await app.editor(TEMPLATE).getByText(".Values.replicas").hover();
  await app.shows(
    page.locator(".cm-tooltip .inspected"),
    /^\.Values\.replicas\s+float64\s+2\s+number\s+values file, my-values.yaml:2\s+How many pods to run\.$/,
  );
  await app.editor(TEMPLATE).getByText("quote", { exact: true }).hover();
  await app.shows(page.locator(".cm-tooltip .card p"), /quot/i);
});

pageTest("each file keeps its own undo history", async (app, page) => {
  await app.write(app.editor(TEMPLATE), "gone: true");
  await app.file("values.yaml").click();
  await app.file(TEMPLATE).click();
  await app.editor(TEMPLATE).focus();
  await page.keyboard.press("ControlOrMeta+z");
  await app.shows(TEMPLATE, /kind: Deployment/);
  assert.match(await app.manifests(), /kind: Deployment/);
});
