// From an edit in the page to the changed object in a real API server.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { configMapChart, helm, pageTest } from "./harness.js";
import { startCluster, startServing } from "./programs.js";
import { linkOf } from "./sharing.js";

const PASSWORD = "hunter2-hunter2";
const FILES = {
  "templates/secret.yaml":
    "apiVersion: v1\nkind: Secret\nmetadata: {name: auth}\nstringData:\n  key: {{ .Values.key }}\n",
  "logo.png": Buffer.from([0x89, 0xff, 0]),
};

const NEVER_READY = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: web}]}}
`;

async function upgrades(app, page, kubeconfig, serve) {
  const chart = configMapChart('  colour: {{ .Values.colour }}\n  logo: {{ .Files.Get "logo.png" | b64enc }}', FILES);
  const where = ["--kubeconfig", kubeconfig, "-n", "shop"];
  helm(["install", "web", chart, "--set", `colour=red,key=${PASSWORD}`, "--create-namespace", ...where]);
  const get = ["get", "configmap/demo", "-o", "jsonpath={.data.colour} {.data.logo}", "--cache-dir", `${chart}.cache`];
  const env = { KUBECONFIG: kubeconfig };
  const live = () => execFileSync(join(process.env.CLUSTER_BIN, "kubectl"), [...get, "-n", "shop"], { env }).toString();
  const answers = [];
  page.on("response", (response) => {
    if (response.url().includes("/api/cluster/")) answers.push(response.text().catch(() => ""));
  });
  const plan = async (values) => {
    await app.tab("Upgrade to").click();
    await app.write(app.values(), values);
    await app.button("Plan").click();
  };
  const openRelease = async () => {
    await app.button("Cluster").click();
    await page.getByRole("button", { name: /web.*shop.*demo 1.0.0.*deployed/ }).click();
    await app.shows("Stored values", /colour: red/);
  };
  const [review, dialog] = [page.locator(".answer"), page.getByRole("dialog")];

  await page.goto(await serve([chart]));
  await app.shows("Manifests", /colour:/);
  assert.equal(answers.length, 0);
  await openRelease();
  assert.ok(await app.button("Edit these values").isDisabled());
  await app.tab("Live objects").click();
  await app.shows("Objects in the cluster", /colour: red[^]*resourceVersion/);
  await page.getByRole("combobox", { name: "Strategy" }).selectOption("--reuse-values");
  await plan("colour: green\n");
  await app.shows(review, /This upgrade changes 1 object[^]*colour: green/);
  await app.shows(page.locator(".read-only"), /--allow-apply/);
  assert.equal(await app.button("Apply…").count(), 0);

  await page.goto(await serve([chart, "--allow-apply"]));
  await openRelease();
  await page.getByRole("combobox", { name: "Strategy" }).selectOption("--reuse-values");
  await plan("colour: green\n");
  await app.shows(review, /colour: green/);
  await app.button("Comment on ConfigMap/demo").click();
  await page.getByRole("textbox", { name: "Comment", exact: true }).fill("Why green?");
  await app.button("Add comment").click();
  await page.locator('[data-object="ConfigMap/demo"]').getByRole("button", { name: "Seen" }).click();
  await page.locator("[aria-pressed=true]", { hasText: "Seen" }).waitFor();
  const report = readFileSync(await app.download("Download the Markdown report"), "utf8");
  assert.match(report, /Why green\?[^]*### Seen/);
  await app.button("Share").click();
  const link = await linkOf(app);
  await app.shows(dialog, /Release Secret[^]*Dry run[^]*1 comment, 1 tick/);
  await app.button("Close").click();
  const reader = new app.constructor(await (await page.context().browser().newContext()).newPage(), app.site);
  await reader.visit(new URL(link).hash);
  await reader.shows(reader.page.locator(".review"), /changes 1 object[^]*Seen by[^]*Why green\?[^]*colour: green/);
  await reader.page.context().close();
  await app.button("Settings").click();
  await app.shows(dialog, /Plans are for web in shop/);
  await app.button("Close").click();
  await app.write(app.values(), "colour: blue\n");
  await app.shows(page.locator(".caution"), /changed since this plan/);
  assert.ok(await app.button("Apply…").isDisabled());
  await page.setViewportSize({ width: 1280, height: 900 });
  const [left, right] = await Promise.all(["Plan", "Apply…"].map((name) => app.button(name).boundingBox()));
  assert.ok(Math.abs(left.y - right.y) < left.height / 2, "Apply is beside Plan");
  await app.button("Plan").click();
  await app.shows(review, /colour: blue/);
  await app.button("Apply…").click();
  await app.shows(dialog, /Cluster\s+test \(https:\/\/127.0.0.1:\d+\)\s+Namespace\s+shop\s+Release\s+web, revision 2/);
  await app.button("Cancel").click();
  assert.equal(live(), "red if8A");
  await app.button("Apply…").click();
  await app.button("Apply").click();
  await app.shows(review, /Revision 2 of web is deployed\s+Secret\/auth\s+unchanged\s+ConfigMap\/demo\s+updated/);
  assert.equal(live(), "blue if8A");
  await app.tab("Installed now").click();
  await app.shows(page.getByRole("listbox", { name: "History" }), /^2\s[^]*deployed\s+1\s[^]*superseded$/);

  await app.tab("Upgrade to").click();
  await app.file("templates/secret.yaml").click();
  await app.write(page.getByRole("region", { name: "Chart file" }).locator(".cm-content"), "# gone");
  await app.button("Plan").click();
  await app.button("Apply…").click();
  await app.shows(dialog, /This loses data[^]*Secret\/auth/);
  assert.ok(await app.button("Apply").isDisabled());
  await page.getByLabel("I accept the loss of this data").check();
  await app.button("Apply").click();
  await app.shows(review, /Revision 3 of web is deployed[^]*Secret\/auth\s+deleted/);
  await app.tab("Installed now").click();
  await page.getByRole("option", { name: /^3.*deployed/ }).waitFor();

  const heard = (await Promise.all(answers)).join();
  const { token } = JSON.parse(readFileSync(kubeconfig)).users[0].user;
  assert.ok([token, PASSWORD, btoa(PASSWORD)].every((secret) => !heard.includes(secret)));
  await page.getByRole("option", { name: /^1/ }).click();
  await app.shows("Stored values", /colour: red/);
  assert.ok(!(await app.text(app.editor("Stored values"))).includes(PASSWORD));
  await page.getByLabel("Show secrets").check();
  await app.shows("Stored values", new RegExp(PASSWORD));

  // Neither the draft nor an address brings the release back.
  const asked = answers.length;
  await app.reload();
  await page.goto(new URL("?chart=api/cluster/releases&apply=1", page.url()).href);
  await app.shows(app.notice(), /answered 401/);
  assert.equal(answers.length, asked + 1);

  // A file that changes and changes back ends the confirmation, and a reload finds the progress again.
  const waiting = configMapChart("  colour: red", { "templates/web.yaml": NEVER_READY, "values.yaml": "" });
  await page.goto(await serve([waiting, "--allow-apply", "--wait"]));
  await app.shows("Manifests", /kind: Deployment/);
  await app.button("Cluster").click();
  await page.getByRole("button", { name: /web.*shop/ }).click();
  await app.button("Plan").click();
  await app.button("Apply…").click();
  writeFileSync(join(waiting, "values.yaml"), "size: 1");
  await dialog.waitFor({ state: "detached" });
  writeFileSync(join(waiting, "values.yaml"), "");
  await page.getByText("changed since this plan").waitFor({ state: "detached" });
  assert.equal(await dialog.count(), 0);
  await app.button("Apply…").click();
  await app.button("Apply").click();
  await app.shows(review, /Deployment\/web[^]*waiting/);
  await app.reload();
  await app.shows(review, /Applying the plan[^]*Deployment\/web[^]*waiting/);
  assert.equal(await page.getByText("chartroom rollback").count(), 0);
}

pageTest(
  "an edited value is planned, confirmed and applied",
  async (app, page) => {
    const { kubeconfig, stop } = await startCluster();
    const servers = [];
    const serve = async (args) => {
      servers.push(await startServing(["--port", "0", ...args], { env: { KUBECONFIG: kubeconfig } }));
      return servers.at(-1).address;
    };
    try {
      await upgrades(app, page, kubeconfig, serve);
    } finally {
      await Promise.all([stop(), ...servers.map((server) => server.stop())]);
    }
  },
  { visit: false, skip: process.env.CLUSTER_BIN === "none" },
);
