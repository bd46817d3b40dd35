// The releases of a repository: served, from a file, and in a dropped folder.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually, folderOf, pageTest, root } from "./harness.js";
import { startServing } from "./programs.js";
import { fileOf } from "./sharing.js";
import { upgradeView } from "./upgrade.js";

const FIXTURE = join(root, "crates/share/tests/share/fixtures/releases-1.review.json");

const CHART = {
  "chart/Chart.yaml": "apiVersion: v2\nname: shop\nversion: 1.0.0\n",
  "chart/values.yaml": "size: small\nmotto: none\npersistent: true\n",
  "chart/templates/all.yaml": `apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}}
data: {size: {{ .Values.size }}, motto: {{ .Values.motto }}}
{{- if .Values.persistent }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: {{ .Release.Name }}}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
{{- end }}
`,
};

const helmRelease = (name, more) => `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: ${name}, namespace: shop}
spec:
  chart: {spec: {chart: chart, sourceRef: {kind: GitRepository, name: flux-system}}}
  ${more}
`;

const web = (size) => helmRelease("web", `valuesFrom: [{kind: Secret, name: motto}]\n  values:\n    size: ${size}`);

const application = (persistent) => `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: queue}
spec:
  destination: {name: in-cluster, namespace: shop}
  source:
    repoURL: https://git.example.com/platform.git
    path: chart
    helm: {valuesObject: {persistent: ${persistent}}}
`;

const FILES = {
  ...CHART,
  "apps/web.yaml": web("small"),
  "apps/motto.yaml":
    "apiVersion: v1\nkind: Secret\nmetadata: {name: motto, namespace: shop}\n" +
    "stringData: {values.yaml: 'motto: correct-horse-staple'}\n",
  "apps/db.yaml": helmRelease("db", ""),
  "apps/same.yaml": helmRelease("same", ""),
  "argo/queue.yaml": application(true),
};

function releasesOf(app) {
  const { page } = app;
  const list = page.getByRole("region", { name: "List of releases" });
  const view = upgradeView(app);
  return {
    list,
    view,
    bar: page.getByRole("navigation", { name: "Releases" }),
    row: (name) => list.locator(".rows > li", { hasText: `shop/${name}` }),
    back: () => app.button("All releases").click(),
    async open(name, object = `ConfigMap/${name}`) {
      await app.button(`shop/${name}`).click();
      await view.object(object).waitFor();
    },
    async comment(object, text) {
      await app.button(`Comment on ${object}`).click();
      await page.getByRole("textbox", { name: "Comment" }).fill(text);
      await app.button("Add comment").click();
    },
  };
}

/** Serves a repository in which `web` grows, `db` goes and `queue` drops its claim. */
function servedTest(name, steps) {
  const run = async (app, page) => {
    const cwd = folderOf("platform", FILES);
    const git = (...words) => execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@b", ...words], { cwd });
    git("init", "--quiet");
    git("remote", "add", "origin", "https://git.example.com/platform.git");
    git("add", ".");
    git("commit", "--quiet", "--message", "base");
    const save = (path, text) => writeFileSync(join(cwd, path), text);
    save("apps/web.yaml", web("large"));
    save("argo/queue.yaml", application(false));
    rmSync(join(cwd, "apps/db.yaml"));
    const server = await startServing(["--port", "0", "--base", "HEAD", "--offline"], { cwd });
    try {
      await page.goto(server.address);
      const releases = releasesOf(app);
      await app.shows(releases.list, /This changes 3 of 4 releases. 1 may lose data/);
      await steps({ app, page, save, server, ...releases });
    } finally {
      await server.stop();
    }
  };
  pageTest(name, run, { visit: false });
}

servedTest("lists releases, and opens each under its tool's rules", async ({ app, list, row, open, view, bar }) => {
  assert.deepEqual(await list.locator(".rows .name strong").allTextContents(), ["shop/db", "shop/queue", "shop/web"]);
  await app.shows(row("db"), /uninstall[^]*May lose data[^]*PersistentVolumeClaim\/db/);
  await open("db");
  await app.shows(view.summary(), /This uninstalls the release/);
  await view.findings("data-loss").waitFor();

  // Helm would delete this claim, whereas Argo CD does not prune here.
  await app.button("Next release").click();
  await app.shows(bar, /shop\/queue[^]*2 of 3/);
  await app.shows(view.object("PersistentVolumeClaim/queue"), /until someone syncs/);
  assert.equal(await view.findings("data-loss").count(), 0);

  await app.button("Next release").click();
  await app.shows(view.object("ConfigMap/web"), /large/);
  assert.doesNotMatch(await view.panel("Review").innerText(), /correct-horse/);
  await app.page.getByRole("button", { name: /^Undo: / }).click();
  await app.shows(bar, /shop\/queue/);
  await app.button("All releases").click();
  await list.getByText("1 unchanged release").click();
  await app.button("shop/same").click();
  await app.shows(view.summary(), /Nothing changes/);
});

servedTest("follows saved files, and keeps what was typed", async ({ app, page, save, server, ...releases }) => {
  const { list, open, view, bar, back } = releases;
  const shown = view.object("ConfigMap/web");
  await open("web");
  save("apps/web.yaml", web("huge"));
  await app.shows(shown, /huge/);

  save("apps/web.yaml", web("[broken"));
  await app.shows(page.locator("#releases").getByRole("alert"), /shop\/web as it was.*not valid YAML/);
  save("apps/web.yaml", web("mended"));
  await app.shows(shown, /mended/);
  await page.locator("#releases").getByRole("alert").waitFor({ state: "hidden" });

  await app.write(app.values("apps/web.yaml (values)"), "size: mine");
  await app.shows(bar, /Edited here only/);
  save("apps/web.yaml", web("theirs"));
  save("apps/same.yaml", helmRelease("same", "values: {size: other}"));
  await back();
  await app.shows(list, /This changes 4 of 4/);
  await open("same");
  await back();
  await open("web");
  await app.shows(shown, /mine/);
  await app.reload();
  await app.shows(bar, /Edited here only/);
  await app.shows(shown, /mine/);
  await app.button("Drop edits").click();
  await app.shows(shown, /theirs/);

  await server.stop();
  await app.shows(page.locator("#releases").getByRole("alert"), /not following the files: chartroom serve has stopped/);
});

servedTest(
  "comments and ticks across releases travel in one file",
  async ({ app, page, save, server, ...releases }) => {
    const { row, open, back, comment, view } = releases;
    await open("db");
    await comment("ConfigMap/db", "Is there a backup?");
    await back();
    await open("web");
    await view.object("ConfigMap/web").getByRole("button", { name: "Seen" }).click();
    await view.object("ConfigMap/web").getByRole("button", { name: "Seen", pressed: true }).waitFor();
    await back();
    await app.shows(row("db"), /1 open comment/);
    await app.shows(row("web"), /1 of 1 seen/);
    const file = await app.download("Download review");
    assert.doesNotMatch(readFileSync(file, "utf8"), /correct-horse/);

    // A tick is of the object as it was.
    save("apps/web.yaml", web("huge"));
    await eventually(async () => assert.doesNotMatch(await row("web").innerText(), /seen/));
    await server.stop();

    // The plain site has another origin, and so none of these comments.
    await app.visit();
    await app.drop([file]);
    await app.shows(row("db"), /1 open comment/);
    await app.shows(row("web"), /1 of 1 seen/);
    await open("queue", "PersistentVolumeClaim/queue");
    await comment("PersistentVolumeClaim/queue", "<img src=x> Prune it by hand.");
    await app.reload();
    await app.shows(releases.bar, /shop\/queue/);
    await back();
    await app.shows(row("queue"), /1 open comment/);
    const reply = readFileSync(await app.download("Download review"), "utf8");
    assert.match(reply, /Is there a backup/);
    assert.match(reply, /Prune it by hand/);
    await app.button("Close").click();
    await app.reload();
    assert.equal(await page.locator("#releases > *").count(), 0);
  },
);

pageTest("a file of the first format opens, and a newer or damaged one says what it is", async (app) => {
  const { list, open, view } = releasesOf(app);
  const text = readFileSync(FIXTURE, "utf8");
  await app.open([fileOf(text.replace('"chartroomReleases": 1', '"chartroomReleases": 2'))]);
  await app.shows(app.notice(), /a.review.json is from a newer chartroom/);
  await app.open([fileOf(text.slice(0, 900))]);
  await app.shows(app.notice(), /a.review.json is damaged: it ends too soon/);
  await app.shows("Manifests", /kind: /);

  await app.drop([fileOf(text.replace("platform against", "<b>platform</b> against"))]);
  await app.shows(list, /<b>platform<\/b> against HEAD/);
  await open("db");
  await app.shows(view.object("ConfigMap/db"), /Is there a backup/);
});

pageTest("a dropped folder lists its releases, and names the overlays that it cannot build", async (app) => {
  const { list, row, open, view, back } = releasesOf(app);
  const kustomization = (name) => `---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: ${name}, namespace: flux-system}
spec: {path: ${name}, sourceRef: {kind: GitRepository, name: flux-system}}
`;
  const folder = folderOf("platform", {
    ...FILES,
    "cluster/sync.yaml": kustomization("apps") + kustomization("tools"),
    "tools/kustomization.yaml": "resources: [wiki.yaml]\npatches: [{path: patch.yaml}]\n",
    "tools/wiki.yaml": helmRelease("wiki", ""),
    "tools/patch.yaml": helmRelease("wiki", "values: {size: large}"),
    "helmfile.yaml":
      "releases: [{name: far, namespace: shop, chart: 'oci://registry.example.com/far', version: 1.0.0}]\n",
  });
  await app.drop([folder]);
  await app.shows(list, /6 releases/);
  const unread = await list.getByRole("region", { name: "Not read" }).innerText();
  assert.deepEqual(unread.match(/cannot build the overlay \w+/g), ["cannot build the overlay tools"]);
  await app.shows(row("far"), /far 1.0.0[^]*not in the folder/);
  await open("queue");
  await back();
  await open("wiki");
  await app.shows(view.panel("Review"), /This install/);
  assert.match(await view.panel("Review").textContent(), /cannot build the overlay tools/);
});
