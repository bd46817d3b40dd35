// The second step of reviewing together: half-typed text, copies that come back, and what a share holds.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { chartOf, eventually, pageTest } from "./harness.js";
import { follow, fragmentOf, linkOf, plain } from "./sharing.js";
import { upgradeView } from "./upgrade.js";

const TEMPLATE = `apiVersion: v1
kind: Secret
metadata: {name: db}
stringData: {login: {{ .Values.login }}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: web}
data:
  conf: |
    size = {{ .Values.size }}
    login = {{ .Values.login }}
`;

const UPGRADE = {
  ...plain("size: 2\nlogin: hunter2hunter\n", TEMPLATE),
  reviewing: true,
  upgrade: { charts: [{ likeNew: true }], installed: { chart: 0, set: "size=1,login=hunter1hunter" } },
};

const field = (page) => page.getByRole("textbox", { name: "Comment", exact: true });
const seen = (app, object) => upgradeView(app).object(object).getByRole("button", { name: "Seen" });
const plusOn = (app, text) =>
  upgradeView(app).object("ConfigMap/web").locator("ins", { hasText: text }).getByRole("button");

async function say(app, button, text, name = "First") {
  await button.click();
  await field(app.page).fill(text);
  await app.page.getByLabel("Your name").fill(name);
  await app.button("Add comment").click();
}

/** The text of the file that Share gives, and the list of what it holds. */
async function share(app) {
  await app.button("Share").click();
  const link = await linkOf(app);
  const parts = await app.page.getByRole("list", { name: "What is shared" }).innerText();
  const path = await app.download("Download file");
  await app.button("Close").click();
  return { link, parts, path, text: readFileSync(path, "utf8") };
}

pageTest("a half-typed comment outlasts an edit, another form of the diff and a reload", async (app, page) => {
  await follow(app, app.site + fragmentOf(UPGRADE));
  await plusOn(app, "size = 2").click();
  await page.keyboard.type("Half");
  const isThere = () => eventually(async () => assert.equal(await field(page).inputValue(), "Half"));
  await upgradeView(app).set("size=3");
  await app.shows(upgradeView(app).object("ConfigMap/web"), /size = 3/);
  await isThere();
  await app.button("Fields").click();
  await isThere();
  await page.getByLabel("Show secrets").check();
  await app.shows(upgradeView(app).object("ConfigMap/web"), /hunter2/);
  await isThere();
  await app.reload();
  await isThere();
  await app.button("Cancel").click();
  await app.notice().getByRole("button", { name: "Undo" }).click();
  await app.button("Add comment").click();
  await app.button("Delete").click();
  await app.notice().getByRole("button", { name: "Undo" }).click();
  await app.shows(page.locator(".thread"), /Anonymous[^]*Half/);
});

pageTest("a line that was quoted with secrets shown gives none away", async (app, page) => {
  await follow(app, app.site + fragmentOf(UPGRADE));
  await page.getByLabel("Show secrets").check();
  await say(app, plusOn(app, "login = hunter2"), "Why here?");
  await page.getByLabel("Show secrets").uncheck();
  for (const values of ["size: 2\nlogin: hunter2hunter\n", "size: 2\nlogin: another\n"]) {
    await app.write(app.values(), values);
    await eventually(async () => assert.doesNotMatch(await page.locator(".review").innerHTML(), /hunter/));
    await app.shows(page.locator(".review .thread"), /Why here\?/);
    assert.doesNotMatch((await share(app)).text, /hunter/);
    assert.doesNotMatch(readFileSync(await app.download("Download the HTML report"), "utf8"), /hunter/);
  }
});

pageTest("a copy comes back with its ticks, and its stand-ins replace nothing", async (app, page) => {
  await follow(app, app.site + fragmentOf(UPGRADE));
  await say(app, app.button("Comment on size"), "Old wording.");
  await say(app, app.button("Comment on Secret/db"), "It is hunter2hunter.");
  const { link } = await share(app);
  const thread = (app) => app.page.getByRole("group", { name: "Comments on size", exact: true });
  await thread(app).getByRole("button", { name: "Edit" }).click();
  await field(page).fill("New wording.");
  await app.button("Save").click();

  const profile = await page.context().browser().newContext();
  const colleague = new app.constructor(await profile.newPage(), app.site);
  await colleague.visit(new URL(link).hash);
  await say(colleague, thread(colleague).getByRole("button", { name: "Reply" }), "Agreed.", "Second");
  await thread(colleague).getByRole("button", { name: "Resolve" }).click();
  await seen(colleague, "Secret/db").click();
  await colleague.page.locator("[aria-pressed=true]", { hasText: "Seen" }).waitFor();
  await upgradeView(colleague).set("size=5");
  const answer = await share(colleague);
  await profile.close();

  await app.button("Open").click();
  await page.getByLabel("Address of an archive or a values file").fill(answer.link);
  await app.button("Fetch").click();
  await app.shows(app.notice(), /Merged the comments of the link\./);
  await app.button("Open its charts and values too").click();
  const view = upgradeView(app);
  await app.shows(view.object("ConfigMap/web"), /size = 5/);
  await app.shows("Your values: my-values.yaml", /login: hunter2hunter/);
  await app.shows(view.object("Secret/db"), /Seen by Second[^]*It is hunter2hunter\./);
  assert.equal(await seen(app, "Secret/db").getAttribute("aria-pressed"), "false");
  await app.button("Show 2 comments").click();
  await app.shows(thread(app), /New wording\.[^]*Agreed\.[^]*Resolved/);
  assert.doesNotMatch(await page.locator("footer").innerText(), /left out/);
  const report = readFileSync(await app.download("Download the Markdown report"), "utf8");
  assert.match(report, /### Seen\n\n- `Secret\/db`: Second/);
});

pageTest("a share holds what is on show, and lists it", async (app, page) => {
  const live = "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {note: by-hand}}";
  await follow(app, app.site + fragmentOf({ ...UPGRADE, upgrade: { ...UPGRADE.upgrade, live } }));
  await say(app, app.button("Comment on ConfigMap/web"), "Of the first review.");
  assert.match((await share(app)).parts, /Installed chart: demo 1.0.0[^]*Live objects: 1 object\s+Comments: 1 comment/);
  await app.tab("Live objects").click();
  await page.getByText("Share includes them").waitFor();
  const holdsOnly = async (chart) => {
    const { parts, text } = await share(app);
    assert.match(parts, new RegExp(`^Chart: ${chart} .*\\s+Values: my-values.yaml$`));
    assert.doesNotMatch(text, /first review|by-hand|"installed"/);
  };
  await app.tab("Installed now").click();
  await app.button("Clear").click();
  await holdsOnly("demo");
  await page.getByRole("button", { name: "Undo: Cleared" }).click();
  await page.getByText("Of the first review.").waitFor();
  await app.button("Preview").click();
  await app.open(chartOf("other", {}));
  await holdsOnly("other");
});
