// Charts that would hang or exhaust Helm end with the name of a limit, and the user's work stays.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { configMapChart, eventually, folderOf, pageTest, root } from "./harness.js";
import { upgradeView } from "./upgrade.js";

const cases = JSON.parse(readFileSync(join(root, "tests/cases/runaway.json")));
const spelled = (parts) => parts.map((part) => (Array.isArray(part) ? part[0].repeat(part[1]) : part)).join("");
const file = (name, content) => join(folderOf("files", { [name]: content }), name);

async function setLimits(app, limits) {
  await app.button("Settings").click();
  await app.page.locator("details.limits").evaluate((details) => (details.open = true));
  for (const [label, text] of Object.entries(limits)) await app.page.getByLabel(label, { exact: true }).fill(text);
  await app.button("Close").click();
}

pageTest("each runaway chart names its limit, and can be mended", async (app, page) => {
  const template = "templates/runaway.yaml";
  await app.open(configMapChart("  kept: {{ .Values.kept }}", { [template]: "", "values.yaml": "" }));
  await app.write(app.values(), "kept: mine");
  await app.shows("Manifests", /kept: mine/);
  // Small enough for an unoptimised build to reach soon.
  await setLimits(app, { Steps: "1,000,000", "Bytes produced": "50,000,000" });
  for (const { name, says, text, file: path = template } of cases) {
    await app.file(path).click();
    await app.write(app.editor(path), spelled(text));
    await eventually(async () => assert.ok((await app.problem().innerText()).includes(says), name));
    await app.shows("Manifests", /kept: mine/);
    await page.keyboard.press("ControlOrMeta+z");
    await app.problem().waitFor({ state: "detached" });
  }
  assert.equal(await app.text(app.values()), "kept: mine");
});

pageTest("the limits can be changed, in a review too, and are kept", async (app) => {
  await app.open(configMapChart("  a: {{ range until 5000 }}{{ end }}done"));
  await setLimits(app, { Steps: "1000" });
  await app.shows(app.problem(), /the limit of 1000 steps/);
  await app.reload();
  await app.button("Upgrade").click();
  await app.button("Use the current chart and values").click();
  const view = upgradeView(app);
  await app.shows(view.error(), /the limit of 1000 steps/);
  await setLimits(app, { Steps: "many" });
  await app.shows(view.error(), /limit on steps must be a whole number above 0, not 'many'/);
  await setLimits(app, { Steps: "" });
  await app.shows(view.summary(), /Nothing changes/);
});

pageTest("the time limit can be changed", async (app, page) => {
  await app.mockClock();
  await setLimits(app, { Seconds: "100" });
  await app.settled();
  await page.workers().at(0).evaluate("void (onmessage = () => {})");
  await page.getByLabel("--set").fill("replicas=3");
  await app.button("Stop").waitFor();
  await page.clock.fastForward(101_000);
  await app.shows(app.problem(), /more than 100 seconds/);
});

/** An archive whose one entry claims this path and size. No tool would write it. */
function archive(path, size) {
  const header = Buffer.alloc(512);
  header.write(path);
  header.write(size.toString(8).padStart(11, "0"), 124);
  header.write(`${" ".repeat(8)}0`, 148);
  const sum = header.reduce((sum, byte) => sum + byte);
  header.write(`${sum.toString(8).padStart(6, "0")}\0`, 148);
  return file("chart.tgz", gzipSync(Buffer.concat([header, Buffer.alloc(2048)])));
}

pageTest("an archive or a release Secret cannot unpack without bound, nor a path leave the chart", async (app) => {
  await app.write(app.values(), "replicas: 7");
  for (const [path, size, says] of [
    ["demo/big", 4 * 2 ** 30, /larger than the maximum size/],
    ["demo/../../outside", 1, /references parent directory/],
  ]) {
    await app.open([archive(path, size)]);
    await app.shows(app.notice(), says);
    await app.shows("Manifests", /replicas: 7/);
  }
  const release = btoa(gzipSync(Buffer.alloc(65 << 20)).toString("base64"));
  const secret = { apiVersion: "v1", kind: "Secret", type: "helm.sh/release.v1", metadata: { name: "a" } };
  await app.button("Upgrade").click();
  const view = upgradeView(app);
  await view.openInstalled([file("secret.json", JSON.stringify({ ...secret, data: { release } }))]);
  await app.shows(view.error(), /unpacks to more than 64 MiB/);
});
