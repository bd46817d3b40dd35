// What is on show, and what an action works on, once the inputs have moved on.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { configMapChart, pageTest } from "./harness.js";

pageTest("after a failed render nothing old is downloaded, and no other value is set", async (app, page) => {
  await app.tab("Values").click();
  await app.row("replicas").click();
  await page.getByLabel("Value of replicas").waitFor();
  await page.getByLabel("--set").fill("a={");
  await app.problem().waitFor();
  await app.row("service.port").click();
  await page.getByText("can be explained and set once the render succeeds").waitFor();
  assert.equal(await app.button("Set").count(), 0);
  await app.tab("Manifests").click();
  assert.ok(await app.button("Download manifests: off until the render succeeds").isDisabled());
});

pageTest("the origin of a line follows it as it moves", async (app, page) => {
  await app.open(
    configMapChart("{{- range .Values.keys }}\n  {{ . }}: x\n{{- end }}\n  last: {{ .Values.last | quote }}"),
  );
  await app.editor("Manifests").getByText("last").click();
  const panel = page.getByRole("region", { name: "Where the line comes from" });
  await app.shows(panel, /Line 8[^]*map.yaml:9/);
  await app.write(app.values(), "keys: [a, b]\nlast: z");
  await app.shows(panel, /Line 10\s+last: "z"[^]*map.yaml:9/);
});

pageTest("a search finds a key with a dot, and the end of a long list", async (app, page) => {
  const items = Array.from({ length: 13 }, (_, index) => `  - a-rather-long-item-${index + 1}\n`).join("");
  await app.open(configMapChart("  a: b", { "values.yaml": `grafana.ini: {a: 1}\nlist:\n${items}` }));
  await app.tab("Values").click();
  for (const [query, found] of [
    ["grafana.ini", /^(?![^]*list)[^]*grafana\.ini/],
    ["item-13", /^(?![^]*grafana)[^]*list/],
  ]) {
    await page.getByLabel("Search the values").fill(query);
    await app.shows(page.getByRole("treegrid"), found);
  }
});

pageTest("output that is not UTF-8 is downloaded as Helm prints it", async (app) => {
  const crd = Buffer.concat([Buffer.from("# caf"), Buffer.from([0xe9]), Buffer.from("\nkind: A\n")]);
  const chart = configMapChart("  a: b", { "crds/a.yaml": crd, "templates/NOTES.txt": '{{ b64dec "/w==" }}' });
  await app.open(chart);
  const printed = execFileSync(process.env.HELM4, ["template", "--include-crds", chart]);
  assert.ok(printed.includes(0xe9));
  assert.deepEqual(readFileSync(await app.download("Download manifests")), printed);
  await app.tab("Notes").click();
  assert.deepEqual(readFileSync(await app.download("Download notes")), Buffer.from([0xff]));
});

pageTest("a bad Kubernetes version leads to the settings", async (app, page) => {
  await app.button("Settings").click();
  await page.getByLabel("Kubernetes version").fill("soon");
  await page.keyboard.press("Escape");
  await app.button("Open the settings").click();
  await page.getByLabel("Kubernetes version").fill("1.30");
  await app.problem().waitFor({ state: "detached" });
});
