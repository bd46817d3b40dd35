// Comments and ticks, from one reviewer to another.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { eventually, pageTest } from "./harness.js";
import { contentsOf, follow, fragmentOf, linkOf, plain } from "./sharing.js";
import { upgradeView } from "./upgrade.js";

const TEMPLATE = `apiVersion: v1
kind: Secret
metadata: {name: db}
stringData: {login: {{ .Values.login }}, drawn: {{ randAlpha 9 }}}
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
  {{- range .Values.extra }}
    - {name: {{ . }}, image: {{ . }}}
  {{- end }}
    - {name: web, image: "web:{{ .Values.tag }}"}
`;

const UPGRADE = {
  ...plain("tag: 2\nlogin: hunter2\n", TEMPLATE),
  reviewing: true,
  upgrade: { charts: [{ likeNew: true }], installed: { chart: 0, set: "tag=1,login=hunter1" } },
};

function reviewer(app) {
  const { page } = app;
  const view = upgradeView(app);
  const seen = (object) => view.object(object).getByRole("button", { name: "Seen" });
  return {
    ...view,
    seen,
    thread: (about) => page.getByRole("group", { name: `Comments on ${about}`, exact: true }),
    isSeen: (object, expected) =>
      eventually(async () => assert.equal(await seen(object).getAttribute("aria-pressed"), String(expected))),
    async say(button, text, name = "First") {
      await button.click();
      await page.getByRole("textbox", { name: "Comment", exact: true }).fill(text);
      await page.getByLabel("Your name").fill(name);
      await app.button("Add comment").click();
    },
  };
}

pageTest("comments stay on their field, and a changed object loses its tick", async (app, page) => {
  await follow(app, app.site + fragmentOf(UPGRADE));
  const view = reviewer(app);
  await view.say(view.object("Pod/web").locator("ins", { hasText: "web:2" }).getByRole("button"), "Why two?");
  await view.say(app.button("Comment on Secret/db"), "Rotated.");
  await view.say(app.button("Comment on tag"), "Pin it.");
  await view.seen("Pod/web").click();
  await view.seen("Secret/db").click();
  await view.isSeen("Secret/db", true);
  await app.reload();
  await view.isSeen("Secret/db", true);
  await view.isSeen("Pod/web", true);

  await view.set("tag=3,extra={first}");
  await view.isSeen("Pod/web", false);
  await view.isSeen("Secret/db", true);
  await app.shows(view.object("Pod/web").locator("ins:has(+ .thread)"), /image: web:3/);
  await view.set("login=hunter3");
  await view.isSeen("Secret/db", false);

  await view.set("tag=1");
  await view.object("Pod/web").waitFor({ state: "detached" });
  await page.getByRole("tab", { name: "Comments" }).click();
  await view.thread("Pod/web spec.containers[name=web].image").getByRole("button", { name: "Resolve" }).click();
  await app.shows(page.locator(".all-comments"), /3 threads, 2 unresolved/);
  const report = readFileSync(await app.download("Download the Markdown report"), "utf8");
  assert.match(report, /- `tag`\n {2}- \*\*First\*\*: Pin it\.\n- `Pod\/web .*image` \(resolved\)\n.*Why two\?/);
});

pageTest("a colleague's copy brings their comments, as a link or as a file", async (app, page) => {
  const original = app.site + fragmentOf(UPGRADE);
  await follow(app, original);
  const view = reviewer(app);
  await view.say(app.button("Comment on tag"), "Pin it. The login is hunter2.");
  await view.seen("Secret/db").click();
  await view.isSeen("Secret/db", true);
  await app.button("Share").click();
  const sent = await linkOf(app);
  assert.doesNotMatch(JSON.stringify(contentsOf(sent)), /hunter/);
  await app.button("Close").click();
  await view.say(app.button("Comment on Pod/web"), "Meanwhile.");

  const profile = await page.context().browser().newContext();
  const colleague = new app.constructor(await profile.newPage(), app.site);
  const theirs = reviewer(colleague);
  await colleague.visit(new URL(sent).hash);
  await colleague.shows(theirs.object("Secret/db"), /Seen by First/);
  await theirs.isSeen("Secret/db", false);
  await theirs.say(colleague.button("Reply"), "Done.", "Second");
  await colleague.button("Share").click();
  const answer = await linkOf(colleague);
  await colleague.button("Close").click();
  await colleague.button("Resolve").click();
  await colleague.button("Share").click();
  const file = await colleague.download("Download file");
  await profile.close();

  await follow(app, answer);
  await app.shows(view.thread("tag"), /Pin it[^]*Second[^]*Done\./);
  await app.shows(view.thread("Pod/web"), /Meanwhile\./);
  await follow(app, original);
  await app.shows(view.thread("tag"), /is hunter2[^]*Done\./);
  await app.open([file]);
  await app.shows(app.notice(), /Merged the comments of demo\.review\.json/);
  await app.shows(view.thread("tag"), /Resolved/);
  await app.shows("Your values: my-values.yaml", /hunter2/);
});
