// The gallery's upgrades. What Helm does in each is checked against a real cluster by the tests of crates/review.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { eventually, pageTest, shared, withCorpus } from "./harness.js";
import { upgradeView } from "./upgrade.js";

const USER = "User-supplied values";

pageTest("my values vanished", async (app, page) => {
  const view = upgradeView(app);
  await app.example("My values vanished");
  await app.shows(view.findings("dropped-value"), /b was "?b"? and will go back to "?default/);

  await app.tab("History").click();
  await view.hasValues(USER, ['a "a" set in revision 2', 'b "b" set in revision 3']);
  await page.getByRole("option", { name: /^2/ }).click();
  await view.hasValues(USER, ['a "a" set in revision 2']);
  await view.hasValues("Computed values", ['a "a" set in revision 2', 'b "default" chart default']);

  await app.tab("Strategies").click();
  const strategies = page.getByRole("columnheader");
  await eventually(async () => {
    const verdicts = await strategies.locator(".action").allTextContents();
    assert.deepEqual(verdicts, ["1 dropped value", "no value is lost", "1 dropped value", "no value is lost"]);
  });
  await app.shows(page.locator(".differences"), /b\s+"default"\s+"b"\s+"default"\s+"b"/);
  await strategies.getByText("--reuse-values").click();
  await view.simulate(4);
  await view.hasValues(USER, ['a "c" set in revision 4', 'b "b" set in revision 3']);

  await page.getByRole("option", { name: /^2/ }).click();
  await app.button("Roll back to 2").click();
  await app.shows(view.panel("History").getByRole("option", { selected: true }), /^5\s+Rollback to 2.*deployed/s);
  await view.hasValues(USER, ['a "a" set in revision 2']);
  await app.button("Take back the last revision").click();
  await view.hasValues(USER, ['a "c" set in revision 4', 'b "b" set in revision 3']);
});

pageTest("will it restart my pods", async (app) => {
  const view = upgradeView(app);
  await app.example("Will it restart my pods?");
  await app.shows(view.summary(), /You changed nothing, and yet 2 objects will be rewritten/);
  await app.shows(view.findings("unstable-field"), /data.password of Secret\/release-name-db .*set password to pin it/);
  await app.shows(view.findings("restart"), /on every upgrade, because of checksum\/secret/);
  await app.shows(view.object("Secret/release-name-db"), /on every upgrade.*renders it afresh/s);

  await app.write(app.values(), "password: correct-horse");
  await app.shows(view.summary(), /This upgrade changes 1 object, and only .* checksums in 1 more/);
  assert.doesNotMatch(await view.panel("Review").innerText(), /correct-horse/);
  await view.simulate(2);
  await view.hasValues(USER, ['password "(hidden)" set in revision 2']);
  await app.tab("Review").click();
  await app.shows(view.summary(), /Nothing changes/);
  await view.hasKinds([]);
});

pageTest("two Secrets", async (app, page) => {
  const view = upgradeView(app);
  const [byHand, byChart] = ["typed-by-hand", "trial-2f9c41"].map((text) => btoa(text));
  await app.example("Two Secrets");
  await view.hasKinds(["data-loss", "kept-drift"]);
  await app.shows(view.findings("data-loss"), /Secret\/licence loses key/);
  await view.hasStates("Secret/licence", "data.key", ["(hidden)", "(hidden)", "not set", "not set"]);
  assert.ok(!readFileSync(await app.download("Download the Markdown report"), "utf8").includes(byChart));

  await page.getByLabel("Show secrets").check();
  for (const [flag, merge] of Object.entries({ "--server-side=false": /three-way/, automatic: /server-side/ })) {
    await view.choose("Merge", flag);
    await app.shows(view.summary(), merge);
    await view.hasStates("Secret/api-token", "data.token", ["not set", byHand, "not set", byHand]);
    await view.hasStates("Secret/licence", "data.key", [byChart, byChart, "not set", "not set"]);
  }
  await page.getByLabel("Show secrets").uncheck();
  await app.shows(view.object("Secret/licence"), /\(hidden\)/);
});

pageTest("a renamed key is named above the diff, which has three forms and two reports", async (app, page) => {
  const view = upgradeView(app);
  await app.example("A renamed key");
  await view.hasKinds(["dropped-value", "restart"]);
  await app.shows(view.findings("dropped-value"), /ingress.hosts no longer reaches Ingress/);
  await app.shows(app.values().locator(".cm-line:has(.cm-lintRange-warning)"), /hosts:/);
  await app.shows(
    view.panel("Review"),
    /Labels on 3 objects follow the version.*pre-upgrade\s*Job\/release-name-migrate/s,
  );

  const ingress = view.object("Ingress/release-name-blog");
  assert.deepEqual(await ingress.locator("del, ins").allTextContents(), [
    "  - host: news.corp.example",
    "  - host: blog.example.com",
  ]);
  await app.button("Side by side").click();
  await app.shows(ingress.locator(".pair:has(del)"), /news.corp.example.*blog.example.com/s);
  await app.button("Fields").click();
  await app.shows(ingress.locator("[data-field]"), /Old manifest.*news.corp.*Result.*blog.example.com/s);

  for (const report of ["Markdown", "HTML"]) {
    assert.match(
      readFileSync(await app.download(`Download the ${report} report`), "utf8"),
      /ingress\.hosts.*news\.corp/s,
    );
  }
  for (const [finding, kind] of Object.entries({ restart: "Deployment", "dropped-value": "Ingress" })) {
    await view
      .findings(finding)
      .getByRole("button", { name: `${kind}/release-name-blog` })
      .click();
    await page.locator(".card-heading:focus").getByText(kind).waitFor();
  }

  await view.choose("Strategy", "--reuse-values");
  await app.shows(view.findings("stale-default"), /timeout stays "?10s/);
});

pageTest(
  "the keys that argo-cd 6 no longer reads come first",
  async (app, page) => {
    const view = upgradeView(app);
    const chart = (version) => join(shared, `corpus/argo-cd-${version}/chart.tgz`);
    await app.open([chart("6.0.0"), join(shared, "examples/argo-cd-5-values.yaml")]);
    await app.button("Upgrade").click();
    await view.openInstalled([chart("5.55.0")]);
    await app.shows(page.locator(".review [data-kind]").first(), /server.ingress.hosts.*server.rbacConfig/s);
    await page.getByLabel("Search the changes").fill("role:readonly");
    await app.shows(page.locator("[data-object]"), /argocd-rbac-cm.*policy.default: role:readonly/s);
  },
  withCorpus,
);
