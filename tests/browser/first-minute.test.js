import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { configMapChart, eventually, folderOf, helm, pageTest, serve } from "./harness.js";
import { upgradeView } from "./upgrade.js";

const asUsersStart = { example: null };
const intro = (page) => page.getByRole("complementary", { name: "About chartroom" });

const chart = configMapChart(
  '  all: "{{ .Release.Name }} {{ .Release.Namespace }} {{ .Chart.Version }} {{ .Values.a }} {{ .Values.b }} {{ .Values.c }}"',
);
const folder = folderOf("files", {
  "base.yaml": "a: base\nb: base\n",
  "prod.yaml": "b: prod\n",
  "last.yaml": "a: last\n",
});
for (const version of ["1.2.0", "1.10.0", "2.0.0"]) helm(["package", chart, "--version", version, "-d", folder]);
helm(["repo", "index", folder]);
const publish = () => serve((path) => readFile(join(folder, path)), { "Access-Control-Allow-Origin": "*" });

async function paste(app, text, button = "Open") {
  await app.button(button).click();
  await app.page.getByLabel("or a helm command").focus();
  await app.page.keyboard.insertText(text);
  await app.page.keyboard.press("Enter");
  await app.page.getByRole("dialog").waitFor({ state: "detached" });
  await app.settled();
}

pageTest(
  "the page says what it is for and links the help, until that is dismissed",
  async (app, page) => {
    await app.shows(intro(page), /See what a Helm chart or an upgrade will do/);
    const [help] = await Promise.all([page.waitForEvent("popup"), intro(page).getByRole("link").click()]);
    await help.getByRole("heading", { name: "Review an upgrade" }).waitFor();
    const linked = await page.getByRole("link", { name: "Help", exact: true }).evaluate((link) => link.href);
    assert.equal(linked, help.url());

    await app.example("Nulls");
    await intro(page).waitFor({ state: "detached" });
    await app.button("Undo").click();
    await app.button("Hide the introduction").click();
    await app.reload();
    await app.shows("Manifests", /shop/);
    assert.equal(await intro(page).count(), 0);
  },
  asUsersStart,
);

pageTest(
  "the first example has findings, their fixes and an upgrade, and none of it stays with the next chart",
  async (app, page) => {
    const view = upgradeView(app);
    await app.shows("Manifests", /replicas: 1.*shop:2.1$/ms);
    await app.button("Upgrade").click();
    await app.shows(view.findings("dropped-value"), /web.replicas/);
    await app.button("Migrate values").waitFor();
    await app.button("Preview").click();
    await app.button("Fix all").click();
    await app.button("Apply").click();
    await app.shows("Manifests", /replicas: 3.*shop:2.10$/ms);
    await app.shows(page.locator(".tally"), /No findings/);
    await app.button("Upgrade").click();
    await app.shows(view.object("Deployment/release-name-shop"), /shop:2.9.*shop:2.10/s);
    await view.findings("dropped-value").waitFor({ state: "detached" });

    await app.open(chart);
    await app.button("Use the current chart and values").waitFor();
    assert.equal(await intro(page).count(), 0);
  },
  asUsersStart,
);

pageTest(
  "a pasted command renders as Helm renders it, once the files on disk have been dropped",
  async (app) => {
    const host = await publish();
    const flags = `-n shop --set c=set -f ${host}/base.yaml -f deploy/prod.yaml -f ${host}/last.yaml`;
    await paste(
      app,
      `helm repo add acme ${host}\nhelm repo update\nhelm upgrade --install web \\\n  acme/demo --version '^1.2' \\\n  ${flags} --wait`,
    );
    await app.shows("Manifests", /all: "web shop 1.10.0 last base set"/);
    await app.shows(app.notice(), /^Drop prod.yaml here/);
    await app.drop([join(folder, "prod.yaml")]);
    await app.shows("Manifests", /last prod set/);
    const files = ["base", "prod", "last"].flatMap((name) => ["-f", join(folder, `${name}.yaml`)]);
    const archive = join(folder, "demo-1.10.0.tgz");
    assert.equal(await app.manifests(), helm(["template", "web", archive, "-n", "shop", "--set", "c=set", ...files]));
  },
  asUsersStart,
);

pageTest("a command whose chart is on disk keeps its flags until the chart is opened", async (app, page) => {
  await paste(app, "helm install web ./demo --set-string a=1 --post-renderer ./patch");
  await app.shows(app.notice(), /Open .\/demo, or drop it here.*without --post-renderer/s);
  await page.getByText("No chart is open").waitFor();
  await app.open(chart);
  await app.shows("Manifests", /all: "web default 1.0.0 1/);

  await app.write(app.values(), "b: mine");
  await paste(app, "helm install other ./demo");
  await app.shows("Manifests", /all: "other default 1.0.0 +"/);
  await app.button("Undo").click();
  await app.shows("Manifests", /all: "web default 1.0.0 1 mine/);

  await paste(app, "helm install web ./demo --set 'a=1");
  await app.shows(app.notice(), /Could not read the command: missing closing quote/);
  await app.shows("Manifests", /1 mine/);
});

pageTest("an upgrade and the install before it are pasted as its two sides", async (app, page) => {
  const host = await publish();
  await paste(app, `helm upgrade web demo --repo ${host} --reuse-values --set b=new`);
  await app.tab("Installed now").click();
  await paste(app, `helm install web ${host}/demo-1.2.0.tgz --set a=old`, "Open a chart or files…");
  await app.shows(upgradeView(app).object("ConfigMap/demo"), /1.2.0 old.*2.0.0 old new/s);
  const strategy = page.getByRole("combobox", { name: "Strategy" });
  await eventually(async () => assert.equal(await strategy.inputValue(), "--reuse-values"));
});
