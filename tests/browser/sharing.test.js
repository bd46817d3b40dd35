// Links and files: what they carry, and what they cannot do.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { constants, deflateRawSync } from "node:zlib";
import { configMapChart, packaged, pageTest, serve } from "./harness.js";
import { FIXTURE, contentsOf, fileOf, follow, fragmentOf, linkOf, plain } from "./sharing.js";
import { upgradeView } from "./upgrade.js";

pageTest("a link has a draft of its own, and the reader's stays as it was", async (app, page) => {
  await app.write(app.values(), "replicas: 7");
  await app.shows("Manifests", /replicas: 7/);
  await follow(app, app.site + fragmentOf(plain("size: 1")));
  await app.shows("Manifests", /size: "1"/);
  await app.write(app.values(), "size: 2");
  await app.shows("Manifests", /size: "2"/);
  await app.reload();
  await app.shows("Manifests", /size: "2"/);
  await app.button("Open the original").click();
  await app.shows("Manifests", /size: "1"/);
  await page.goBack();
  await app.shows("Manifests", /replicas: 7/);
});

pageTest("a link and a file of format 1 open", async (app) => {
  const view = upgradeView(app);
  await app.open([`${FIXTURE}.review.json`]);
  await app.shows(view.object("ConfigMap/shop"), /size: "3"\s+First reviewer[^]*Is this enough\?/);
  await follow(app, app.site + new URL(readFileSync(`${FIXTURE}.link.txt`, "utf8")).hash);
  await app.shows(view.summary(), /shop 1\.0\.0\s+shop 2\.0\.0\s+revision 4 of shop in store/);
  await app.shows(view.object("ConfigMap/shop"), /Is this enough\?/);
});

pageTest("secrets are listed and left out, unless they are unticked", async (app, page) => {
  await follow(app, app.site + fragmentOf(plain("size: 1\npassword: hunter2\napiToken: hunter3\n")));
  await app.button("Share").click();
  await app.shows(
    page.getByRole("dialog"),
    /Leaving out 2 of 2[^]*password in my-values.yaml has the name of a secret/,
  );
  const sent = async () => contentsOf(await linkOf(app)).values.files[0].text;
  assert.equal(await sent(), 'size: 1\npassword: "LeftOut00001"\napiToken: "LeftOut00002"\n');
  await page.getByRole("checkbox", { name: "apiToken" }).uncheck();
  await app.shows(page.getByRole("dialog"), /Leaving out 1 of 2/);
  assert.equal(await sent(), 'size: 1\npassword: "LeftOut00001"\napiToken: hunter3\n');
  assert.doesNotMatch(readFileSync(await app.download("Download file"), "utf8"), /hunter2/);
  await follow(app, await linkOf(app));
  await app.shows(page.locator("footer"), /Secrets left out/);
});

pageTest("a chart goes by its address, which the reader is asked about, or else as a file", async (app, page) => {
  const noise = Buffer.from(crypto.getRandomValues(new Uint8Array(40_000))).toString("base64");
  const archives = ["a", "b"].map((key) => packaged(configMapChart(`  ${key}: "{{ .Values.size }}"`, { noise })));
  let [published, requests] = [archives[0], 0];
  const origin = await serve(() => ++requests && readFileSync(published), { "Access-Control-Allow-Origin": "*" });
  await app.visit(`?chart=${origin}/demo.tgz`);
  await app.write(app.values(), "size: 4");
  await app.button("Share").click();
  const link = await linkOf(app);
  assert.deepEqual(Object.keys(contentsOf(link).chart), ["url", "digest"]);

  requests = 0;
  await page.goto(link);
  await app.shows(page.getByRole("dialog"), new RegExp(`another host[^]*${new URL(origin).host}`));
  await app.button("Cancel").click();
  await page.reload();
  await app.button("Download and open").waitFor();
  assert.equal(requests, 0);
  await app.button("Download and open").click();
  await app.shows("Manifests", /a: "4"/);

  published = archives[1];
  await page.reload();
  await app.button("Download and open").click();
  await app.shows(app.notice(), /This link names the chart at .*, which has changed since the link was made/);

  await app.open([archives[1]]);
  await app.button("Share").click();
  await app.shows(page.getByRole("dialog"), /too large for a link/);
  const file = await app.download("Download file");
  await app.visit();
  await app.drop([file]);
  await app.shows("Manifests", /b: ""/);
});

pageTest("an address on the page's own host cannot lead to another", async (app, page) => {
  let requests = 0;
  const other = await serve(() => String(++requests), { "Access-Control-Allow-Origin": "*" });
  await page.route("**/moved.tgz", (route) => route.fulfill({ status: 302, headers: { Location: `${other}/a.tgz` } }));
  await follow(app, app.site + fragmentOf({ chart: { url: `${app.site}moved.tgz` } }));
  await app.shows(app.notice(), /Could not download/);
  assert.equal(requests, 0);
});

pageTest("a damaged, newer or endless link says so", async (app, page) => {
  const megabyte = deflateRawSync(Buffer.alloc(1 << 20, " "), { finishFlush: constants.Z_FULL_FLUSH });
  const gigabyte = Buffer.concat([Buffer.of(0x78, 0xda), ...Array(1024).fill(megabyte)]);
  const good = fragmentOf(plain(""));
  for (const [fragment, message] of [
    [good.slice(0, -9), /This link is damaged, and was probably cut short/],
    [good.replace("=1.", "=3."), /This link is from a newer chartroom/],
    [`#review=1.${gigabyte.toString("base64url")}`, /This link is too large: it unpacks to more than 16 MiB/],
    [fragmentOf({ chart: { url: "javascript:alert(1)" } }), /address is not a plain http or https one/],
  ]) {
    await follow(app, app.site + fragment);
    await app.shows(app.notice(), message);
  }
  await app.visit();
  await app.open([fileOf('{"chartroomReview": 1,')]);
  await app.shows(app.notice(), /a\.review\.json is damaged: it ends too soon/);
  assert.equal(await page.locator(".panes").count(), 1);
});

pageTest("what a link says stays text", async (app, page) => {
  const attack = '<img src=x onerror="window.ran=1"><script>window.ran=1</script>';
  const review = JSON.parse(readFileSync(`${FIXTURE}.review.json`, "utf8"));
  review.discussion.comments = [{ id: "a", on: { object: attack }, author: attack, text: attack }];
  review.inputs.values = [{ name: attack, text: `size: '${attack.replaceAll('"', "")}'\npassword: hunter2` }];
  await follow(app, app.site + fragmentOf(review));
  await app.shows(upgradeView(app).object("ConfigMap/shop"), /<img src=x/);
  await page.getByRole("tab", { name: "Comments" }).click();
  assert.equal((await page.locator(".all-comments").innerText()).split(attack).length, 4);
  assert.doesNotMatch(readFileSync(await app.download("Download the HTML report"), "utf8"), /<img|<script/);
  await app.button("Share").click();
  await app.shows(page.getByRole("dialog"), /password in <img/);
  assert.deepEqual(await page.evaluate(() => [globalThis.ran, globalThis.document.images.length]), [undefined, 0]);
});
