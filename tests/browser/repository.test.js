// A repository's charts and versions, in the browser alone and through `chartroom serve`.
import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { configMapChart, folderOf, helm, pageTest, serve } from "./harness.js";
import { startServing } from "./programs.js";

const folder = folderOf("repository", { "empty.txt": "" });
for (const version of ["1.2.0", "1.10.0", "2.0.0-rc.1"]) {
  const chart = configMapChart("  version: {{ .Chart.Version }}");
  helm(["package", chart, "--version", version, "--app-version", "7", "-d", folder]);
}
helm(["repo", "index", folder]);
copyFileSync(join(folder, "demo-1.2.0.tgz"), join(folder, "demo-2.0.0-rc.1.tgz"));

const publish = async (headers) =>
  `${await serve((path) => readFile(join(folder, path.replace("/charts/", ""))), headers)}/charts`;

async function list({ page, button }, repository, name = "") {
  await page.getByLabel("Repository", { exact: true }).fill(repository);
  await page.getByLabel("Chart name").fill(name);
  await button("List").click();
}

async function opensAVersion(app, repository) {
  const { page } = app;
  const pick = (version) => page.getByRole("group", { name: "Versions" }).getByText(version).click();
  await app.button("Open").click();
  await list(app, repository, "absent");
  await app.shows(page.getByRole("dialog").getByRole("alert"), /has no chart called absent/);
  await list(app, repository);
  await app.button("demo").click();
  await app.shows(
    page.getByRole("group", { name: "Versions" }),
    /^2.0.0-rc.1\s+app 7\s+1.10.0\s+app 7\s+1.2.0\s+app 7$/,
  );
  await pick("1.10.0");
  await app.shows("Manifests", /version: 1.10.0/);

  await app.button("Open").click();
  await app.button("List").click();
  await pick("2.0.0-rc.1");
  await app.shows(app.notice(), /digest/);
  await app.shows("Manifests", /version: 1.10.0/);
}

pageTest("lists a repository's versions, and opens those that its host lets a browser fetch", async (app, page) => {
  await opensAVersion(app, await publish({ "Access-Control-Allow-Origin": "*" }));
  await app.button("Open").click();
  for (const [repository, advice] of [
    [await publish(), /CORS.*Access-Control-Allow-Origin.*chartroom serve/],
    [await serve(() => "<html>", { "Access-Control-Allow-Origin": "*" }), /not a chart repository/],
    ["oci://127.0.0.1/charts", /open this page with chartroom serve/],
  ]) {
    await list(app, repository, "demo");
    await app.shows(page.getByRole("dialog").getByRole("alert"), advice);
  }
});

pageTest("the digest is checked where the browser does not hash, as over plain HTTP", async (app, page) => {
  await page.addInitScript(() => {
    delete Crypto.prototype.subtle;
    Object.defineProperty(globalThis, "isSecureContext", { value: false });
  });
  await app.reload();
  await opensAVersion(app, await publish({ "Access-Control-Allow-Origin": "*" }));
});

pageTest(
  "under chartroom serve any repository will do, and no kubeconfig is needed",
  async (app, page) => {
    const { address, stop } = await startServing(["--port", "0"], { env: { HOME: folderOf("home", { none: "" }) } });
    try {
      await page.goto(address);
      await app.settled();
      await opensAVersion(app, await publish());
      await app.button("Cluster").click();
      await app.shows(page.getByRole("dialog").getByRole("alert"), /no current context[^]*--kubeconfig/);
      assert.equal(await page.getByRole("group", { name: "Releases" }).count(), 0);
    } finally {
      await stop();
    }
  },
  { visit: false },
);
