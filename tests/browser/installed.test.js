// The ways to say what is installed and what is live.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { configMapChart, folderOf, helm, packaged, pageTest, serve } from "./harness.js";
import { upgradeView } from "./upgrade.js";

const chart = (version, key) =>
  configMapChart(`  size: {{ .Values.${key} | quote }}`, {
    "Chart.yaml": `apiVersion: v2\nname: demo\nversion: ${version}\n`,
    "values.yaml": `${key}: small\n`,
  });
const [older, newer] = [chart("1.0.0", "size"), chart("2.0.0", "scale")];
const file = (name, text) => join(folderOf("files", { [name]: text }), name);

/** The Secret that Helm would store for an install, from the record that it prints. */
function releaseSecret(...flags) {
  const record = JSON.parse(helm(["install", "shop", older, "--dry-run=client", "-o", "json", ...flags]));
  const release = gzipSync(JSON.stringify({ ...record, version: 7, info: { ...record.info, status: "deployed" } }));
  const metadata = { name: "sh.helm.release.v1.shop.v7" };
  const data = { release: btoa(release.toString("base64")) };
  return JSON.stringify({ apiVersion: "v1", kind: "Secret", type: "helm.sh/release.v1", metadata, data });
}

async function upgradeTo(app, folder) {
  await app.open(folder);
  await app.button("Upgrade").click();
  return upgradeView(app);
}

pageTest("the current chart can be the installed one, and the upgrade survives a reload", async (app, page) => {
  await app.write(app.values(), "replicas: 3");
  await app.button("Upgrade").click();
  const view = upgradeView(app);
  await app.button("Use the current chart and values").click();
  await app.shows(view.summary(), /Nothing changes/);
  await view.choose("Strategy", "--reset-values");
  await view.set("replicas=4");
  await view.simulate(2);
  await view.set("replicas=5");
  await app.reload();
  await app.shows(view.object("Deployment/release-name-hello"), /replicas: 4\s+replicas: 5/);
  assert.equal(await page.getByRole("combobox", { name: "Strategy" }).inputValue(), "--reset-values");

  await app.write(app.editor("templates/deployment.yaml"), "{{ oops }}");
  await app.shows(view.error(), /"oops" not defined.*templates\/deployment.yaml:1/s);
  await app.button("Preview").click();
  await app.editor("templates/deployment.yaml").press("ControlOrMeta+z");
  await app.shows("Manifests", /replicas: 5/);
});

pageTest("an installed chart comes from an address, with the output of helm get values", async (app, page) => {
  const view = await upgradeTo(app, newer);
  const archive = readFileSync(packaged(older));
  await app.button("Open a chart or files…").click();
  await page
    .getByLabel("Address of")
    .fill(`${await serve(() => archive, { "Access-Control-Allow-Origin": "*" })}/a.tgz`);
  await page.keyboard.press("Enter");
  await app.shows(view.summary(), /demo 1.0.0.*demo 2.0.0/s);
  const values = app.editor("installed values.yaml");
  await app.write(values, "USER-SUPPLIED VALUES:\nsize: large\n");
  await app.shows(view.findings("dropped-value"), /size no longer has an effect.*installed values.yaml:2/s);

  await app.write(values, "COMPUTED VALUES:\nsize: large\n");
  await app.shows(view.error(), /without --all/);
  await app.write(values, "a: 1\n b: [");
  await app.tab("Upgrade to").click();
  await view.error().getByRole("button", { name: "installed values.yaml:2" }).click();
  await app.shows(page.locator(".cm-focused .cm-activeLine"), /b: \[/);
});

pageTest("a dropped release Secret starts a history", async (app) => {
  const view = await upgradeTo(app, newer);
  await app.drop([file("release.json", releaseSecret("--set", "size=large", "-n", "prod"))], 200);
  await app.shows(view.summary(), /demo 1.0.0.*revision 8 of shop in prod/s);
  await app.shows(view.findings("dropped-value"), /size no longer has an effect/);
  await view.simulate(8);
  await view.hasValues("User-supplied values", ['size "large" set in revision 7 or earlier']);

  await app.write(app.editor("release Secret"), "apiVersion: v1\nkind: Secret\nmetadata: { name: other }");
  await app.tab("Review").click();
  await app.shows(view.error(), /there is no Helm release Secret/);
});

pageTest("a manifest and values need no chart, however they were saved", async (app) => {
  const view = await upgradeTo(app, newer);
  const windows = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;
  await view.openInstalled([
    file("manifest.txt", windows(helm(["template", older, "--set", "size=large"]))),
    file("values.yaml", windows("USER-SUPPLIED VALUES:\nsize: large\n")),
  ]);
  await app.shows(view.object("ConfigMap/demo"), /size: large\s+size: small/);
  await app.tab("History").click();
  await app.shows(view.panel("History"), /needs the installed chart or a release Secret/);
});

pageTest("live objects show a conflict, and what each merge makes of it", async (app, page) => {
  const view = await upgradeTo(app, newer);
  await view.openInstalled(older);
  const managedFields = [{ manager: "kubectl-edit", operation: "Update", fieldsV1: { "f:data": { "f:size": {} } } }];
  const live = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "demo", managedFields } };
  await app.drop([file("live.json", JSON.stringify({ ...live, data: { size: "<b>huge</b>" } }))], 1200);
  await app.shows(view.summary(), /This upgrade will fail/);
  await app.shows(view.findings("conflict"), /kubectl-edit/);
  assert.ok(await app.button("Simulate").isDisabled());
  for (const flag of ["--force-conflicts", "--server-side=false"]) {
    await view.choose("Merge", flag);
    await view.hasKinds(["reverted-drift"]);
    await view.hasStates("ConfigMap/demo", "data.size", ["small", "<b>huge</b>", "small", "small"]);
  }

  await page.workers().at(-1).evaluate("void (onmessage = () => { throw new Error('out of memory') })");
  await view.choose("Merge", "automatic");
  await view.error().getByRole("button", { name: "Try again" }).click();
  await app.shows(view.findings("conflict"), /kubectl-edit/);

  await app.write(app.editor("live objects"), "\njust: values");
  await app.shows(view.error(), /expected a Kubernetes object/);
});

pageTest("a CRD in crds/ is skipped, and a templated one is applied", async (app) => {
  const crd = (plural, properties) =>
    JSON.stringify({
      apiVersion: "apiextensions.k8s.io/v1",
      kind: "CustomResourceDefinition",
      metadata: { name: `${plural}.example.com` },
      spec: { versions: [{ name: "v1", schema: { openAPIV3Schema: { properties } } }] },
    });
  const withFields = (fields) =>
    configMapChart("  a: b", { "crds/cats.yaml": crd("cats", fields), "templates/dogs.yaml": crd("dogs", fields) });
  const view = await upgradeTo(app, withFields({ age: { type: "integer" } }));
  await view.openInstalled(withFields({}));
  const crds = app.page.getByRole("region", { name: "CustomResourceDefinitions" });
  await app.shows(crds, /skipped\s*cats.example.com/);
  await app.shows(crds, /applied\s*dogs.example.com/);
});

pageTest(
  "a phone shows each side of an upgrade at its full width",
  async (app, page) => {
    await app.example("Two Secrets");
    await upgradeView(app).summary().waitFor();
    for (const name of ["Installed", "Values", "Live", "Review"]) {
      await page.getByRole("tablist", { name: "Panes" }).getByRole("tab", { name }).click();
      const pane = page.locator(".pane:visible");
      assert.deepEqual(await pane.evaluateAll((all) => all.map((it) => [it.clientWidth, it.scrollWidth])), [
        [375, 375],
      ]);
    }
  },
  { viewport: { width: 375, height: 700 } },
);
