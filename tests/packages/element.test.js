// <chartroom-preview> from the packaged site: its attributes, and how it gets along with a page.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { inflateSync } from "node:zlib";
import { configMapChart, eventually, helm, packaged } from "../browser/harness.js";
import { readerTest } from "./docs-site.js";
import { fromManual, shop } from "./installed.js";

/** A link holds 32,000 characters. */
const NOISE_BYTES = 40_000;

const element = (attributes = "", children = "") =>
  `<chartroom-preview chart="/charts/shop-2.0.0.tgz" ${attributes}>${children}</chartroom-preview>`;
const style = (locator, name) => locator.evaluate((node, name) => getComputedStyle(node)[name], name);

readerTest(
  "shows what Helm prints, follows edits, and keeps the output through an error",
  async ({ open, preview }) => {
    await open(element('values="/charts/small.yaml" release-name="web" namespace="prod" style="height: 800px"'));
    const example = preview();
    const expected = helm(["template", "web", shop(2), "-n", "prod", "--set", "replicas=2"]);
    await eventually(async () => assert.equal(`${await example.text()}\n`, expected));

    await example.write("replicas: 7\nreplicsa: <b>1</b>");
    await example.shows(/spec:\s+replicas: 7.*warning.*replicsa.*small\.yaml:2/s);
    await example.write("replicas: null");
    await example.shows(/replicas: 7.*error.*give replicas/s);
    await example.button("Reset").click();
    await example.shows(/spec:\s+replicas: 2/);
    assert.equal(await example.text("Your values"), "replicas: 2\n");
  },
);

readerTest("attributes choose the view, the templates and read-only", async ({ open, page, preview }) => {
  await open(
    element('view="values" values="/charts/small.yaml" values-text="a: 1" set="b=2" readonly') +
      element('templates="templates/sec*.yaml crds/* templates/absent.yaml"'),
  );
  await preview(0).shows(/a: 1\s+b: 2\s+password: open-sesame\s+replicas: 2/);
  await preview(0).write("a: 5");
  assert.equal(await preview(0).text("Your values"), "a: 1");

  await preview(1).shows(/kind: CustomResourceDefinition.*kind: Secret.*The chart has no templates\/absent.yaml/s);
  assert.doesNotMatch(await preview(1).text(), /Deployment|Job/);
  await preview(1).write("replicas: 9");
  await page.evaluate(() =>
    document.querySelectorAll("chartroom-preview")[1].setAttribute("templates", "templates/dep*"),
  );
  await preview(1).shows(/spec:\s+replicas: 9/);
});

readerTest("reviews an upgrade, with Secret data masked", async ({ open, preview }) => {
  const installed = "<pre data-old-values>tier: gold</pre>";
  await open(element('view="upgrade" old-chart="/charts/shop-1.0.0.tgz" values="/charts/small.yaml"', installed));
  await preview().shows(/shop 1\.0\.0 → shop 2\.0\.0.*- +replicas: 1\s+\+ +replicas: 2.*warning.*tier/s);
  await preview().write("password: hunter22");
  await preview().shows(/Secret\/release-name/);
  assert.doesNotMatch(await preview().element.locator(".review").innerText(), /hunter22|open-sesame/);
});

readerTest("the installed side starts from the chart and the settings on show", async ({ open, preview }) => {
  const old = '<pre data-old-file="templates/old.yaml">{apiVersion: v1, kind: ConfigMap, metadata: {name: old}}</pre>';
  await open(element('view="upgrade"', old) + element('view="upgrade" set="replicas=4"'));
  await preview(0).shows(/ConfigMap\/old/);
  assert.doesNotMatch(await preview(0).element.locator(".review").innerText(), /create/);
  await preview(1).shows(/shop 2\.0\.0: /);
  assert.doesNotMatch(await preview(1).element.locator(".review").innerText(), /replicas/);
});

readerTest("takes a chart and values inline, and keeps them text", async ({ open, preview }) => {
  await open(fromManual("embedding.md", "Inline charts and values"));
  await preview().shows(/greeting: Hello, world/);
  await preview().write("name: <img src=x>\n<i>a</i>: 1");
  await preview().shows(/greeting: Hello, <img src=x>.*warning.*<i>a<\/i>/s);
  assert.equal(await preview().element.locator("img, i").count(), 0);
});

readerTest("says what is wrong with an attribute or a download", async ({ open, preview }) => {
  const faults = [
    [element('view="diff"'), /view="diff" is not one of manifests, changes, values, upgrade/],
    ["<chartroom-preview></chartroom-preview>", /There is no chart/],
    [
      '<chartroom-preview chart="/charts/small.yaml"></chartroom-preview>',
      /Could not open small.yaml as a chart archive/,
    ],
    [element('values="/absent.yaml"'), /absent.yaml: the server answered 404/],
  ];
  await open(`<style>chartroom-preview { height: 100px }</style>${faults.map(([body]) => body).join("")}`);
  for (const [index, [, message]] of faults.entries()) await preview(index).shows(message);
});

readerTest(
  "no style passes in or out, and the theme is the page's unless it is set",
  async ({ open, page, preview }) => {
    const css = `<style>body { color: red; font: italic 30px serif; text-align: right; letter-spacing: 4px; --ink: red }
    div, button, .cm-line, #app { text-transform: uppercase !important }</style>`;
    const dark = `<section style="color-scheme: dark">${element()}${element('theme="light"')}</section>`;
    await open(`${css}<p class="code tok-string failure">Text</p>${element()}${dark}`);
    const outside = () => page.evaluate(() => [document.styleSheets.length, document.adoptedStyleSheets.length]);
    const backgrounds = [];
    for (const example of [preview(0), preview(1), preview(2)]) {
      await example.element.scrollIntoViewIfNeeded();
      await example.shows(/kind: Secret/);
      backgrounds.push(await style(example.element.locator("#app"), "backgroundColor"));
    }
    assert.deepEqual(backgrounds, ["rgb(255, 255, 255)", "rgb(20, 23, 28)", "rgb(255, 255, 255)"]);
    const line = preview().editor("Manifests").locator(".cm-line").first();
    const seen = ["color", "fontSize", "fontStyle", "textAlign", "letterSpacing", "textTransform"].map((it) =>
      style(line, it),
    );
    assert.deepEqual(await Promise.all(seen), ["rgb(28, 35, 45)", "12px", "normal", "start", "normal", "none"]);
    assert.deepEqual(await outside(), [1, 0]);
    assert.equal(await style(page.locator("body > p"), "color"), "rgb(255, 0, 0)");
  },
);

readerTest(
  "ten elements load nothing until seen, then share downloads and a worker",
  async ({ open, page, preview }) => {
    const paths = [];
    page.context().on("request", (request) => paths.push(new URL(request.url()).pathname));
    const own = (index) => `<pre data-file="templates/own.yaml">own: chart-${index}-{{ .Values.replicas }}</pre>`;
    const elements = Array.from({ length: 10 }, (_, index) => element('templates="templates/own.yaml"', own(index)));
    await open(
      `<style>chartroom-preview { height: 360px }</style><div style="height: 3000px"></div>${elements.join("")}`,
    );
    await preview(9).element.getByText("Loading").waitFor();
    await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
    assert.deepEqual([...new Set(paths)], ["/", "/chartroom/embed.js"]);

    for (let index = 0; index < 10; index++) {
      await preview(index).element.scrollIntoViewIfNeeded();
      const position = await page.evaluate(() => scrollY);
      await preview(index).shows(new RegExp(`own: chart-${index}-1`));
      assert.equal(await page.evaluate(() => scrollY), position);
    }
    await preview(0).write("replicas: 4");
    await preview(0).shows(/own: chart-0-4/);
    await preview(0).write("replicsa: 4");
    await preview(0).shows(/did you mean/);
    await eventually(() => assert.equal(page.workers().length, 1));
    assert.equal(paths.filter((path) => /\.(wasm|xz|tgz)$/.test(path)).length, 3);
  },
);

readerTest("Open in playground carries the chart, the settings and the reader's edits", async ({ open, preview }) => {
  await open(element('values="/charts/small.yaml" release-name="web"') + element('playground="none"'));
  await preview().write("replicas: 6\npassword: hunter22");
  const opened = await preview().openInPlayground();
  await opened.shows("Manifests", /name: web.*password: hunter22.*replicas: 6/s);
  assert.equal(await opened.page.evaluate(() => opener), null);
  const packed = Buffer.from(/#review=2\.([\w-]+)/.exec(opened.page.url())[1], "base64url");
  assert.match(inflateSync(packed).toString(), /replicas: 6\\npassword: \W*LeftOut/);
  await opened.reload();
  assert.equal(await opened.text(opened.values("small.yaml")), "replicas: 6\npassword: hunter22");
  await preview(1).shows(/kind: Secret/);
  assert.equal(await preview(1).button("Open in playground").count(), 0);
});

readerTest("a chart too large for a link goes by its address, or else as a file", async ({ open, page, preview }) => {
  const noise = randomBytes(NOISE_BYTES).toString("base64");
  const large = readFileSync(packaged(configMapChart("  size: {{ .Values.size }}", { "noise.txt": noise })));
  const inline = element("", `<script type="text/plain" data-file="noise.txt">${noise}</script>`);
  await open(`<chartroom-preview chart="/large.tgz" values-text="size: 3"></chartroom-preview>${inline}`, {
    "/large.tgz": large,
  });
  await (await preview(0).openInPlayground()).shows("Manifests", /size: 3/);
  await Promise.all([page.waitForEvent("download"), preview(1).button("Open in playground").click()]);
  await preview(1).shows(/too large for a link, so it was saved as example/);
});

readerTest("the changes view has only what the values change against the defaults", async ({ open, preview }) => {
  const extra = `<script type="text/plain" data-file="templates/extra.yaml">
    {apiVersion: v1, kind: Secret, metadata: {name: drawn}, stringData: {key: {{ randAlphaNum 20 }}}}
    {{- if .Values.extra }}
    ---
    {apiVersion: v1, kind: ConfigMap, metadata: {name: extra}}
    {{- end }}
  </script>`;
  await open(element('view="changes" values="/charts/small.yaml"', extra));
  const changes = preview().element.getByRole("region", { name: "Changes" });
  const signed = () => changes.locator("div.added, div.removed").allTextContents();
  await preview().shows(/changed Deployment\/release-name/);
  assert.deepEqual(await signed(), ["-   replicas: 1", "+   replicas: 2"]);

  await preview().write("extra: true\nunread: 1");
  await preview().shows(/added ConfigMap\/extra.*unread has no effect/s);
  assert.deepEqual(await changes.locator("summary").allTextContents(), ["added ConfigMap/extra"]);
  await preview().write("extra: true\nreplicas: 4");
  await preview().shows(/added ConfigMap\/extra.*\+ +replicas: 4/s);
  await preview().write("replicas: null");
  await preview().shows(/give replicas/);
  await preview().write("replicas: 1");
  await preview().shows(/These values change nothing/);
  await preview().button("Manifests").click();
  await preview().shows(/kind: Secret/);
});

readerTest("the changes view bears with a chart that needs a value", async ({ open, preview }) => {
  const needy = '<pre data-file="templates/own.yaml">own: {{ required "give own" .Values.own }}</pre>';
  await open(element('view="changes" set="own=1" templates="templates/own.yaml"', needy));
  await preview().shows(/does not render with its defaults alone.*\+ own: 1/s);
});

readerTest("it takes the height that it needs, and stacks in a narrow column", async ({ open, preview }) => {
  const short = 'templates="templates/secret.yaml"';
  await open(element(short) + element(`${short} style="height: 700px"`) + element('style="width: 400px"'));
  const boxes = async (example) => {
    await example.element.scrollIntoViewIfNeeded();
    await example.shows(/kind: Secret/);
    const parts = [example.element, ...(await example.element.locator(".cm-scroller").all())];
    return Promise.all(parts.map((part) => part.boundingBox()));
  };
  const scroller = (example) => example.element.locator(".output .cm-scroller");
  const hidden = (example) => scroller(example).evaluate((node) => node.scrollHeight - node.clientHeight);
  const [fitted, left, right] = await boxes(preview(0));
  assert.ok(fitted.height < 240 && left.y === right.y, JSON.stringify(fitted));
  assert.equal(await hidden(preview(0)), 0);
  await preview(0).write("# A line\n".repeat(15));
  await eventually(async () => assert.ok((await preview(0).element.boundingBox()).height > 320));

  const [fixed, , filling] = await boxes(preview(1));
  assert.ok(fixed.height === 700 && filling.height > 650, JSON.stringify(filling));
  const [capped, upper, lower] = await boxes(preview(2));
  assert.ok(upper.x === lower.x && upper.y < lower.y && capped.height < 600, JSON.stringify(capped));
  assert.ok((await hidden(preview(2))) > 0);
});

readerTest("no line breaks inside a word", async ({ open, preview }) => {
  const name = "a-release-with-a-name-that-is-longer-than-the-column";
  const values = `values-text="some-hyphenated-key-that-nothing-reads: 1" release-name="${name}" style="width: 260px"`;
  await open(element(`view="upgrade" old-chart="/charts/shop-1.0.0.tgz" old-set="tier=gold" ${values}`));
  await preview().shows(/shop:2.*nothing-reads/s);
  const broken = await preview()
    .element.locator("#app")
    .evaluate((app) => {
      const walker = document.createTreeWalker(app, NodeFilter.SHOW_TEXT);
      const found = [];
      while (walker.nextNode()) {
        for (const { 0: word, index } of walker.currentNode.data.matchAll(/\S+/g)) {
          const range = new Range();
          range.setStart(walker.currentNode, index);
          range.setEnd(walker.currentNode, index + word.length);
          if (new Set(Array.from(range.getClientRects(), ({ top }) => top)).size > 1) found.push(word);
        }
      }
      return found;
    });
  assert.deepEqual(broken, []);
});

readerTest(
  "Copy takes the reader's values or the output, even where the clipboard is closed to scripts",
  async ({ open, page, preview }) => {
    await open(element('values="/charts/small.yaml"'));
    const copied = async (label) => {
      await preview().button(label).click();
      await preview().button(label).getByText("Copied").waitFor();
      return page.evaluate(() => navigator.clipboard.readText());
    };
    assert.ok(await preview().button("Reset").isDisabled());
    await preview().write("replicas: 7");
    await preview().shows(/spec:\s+replicas: 7/);
    assert.equal(await copied("Copy the values"), "replicas: 7");
    await page.evaluate(() => void (navigator.clipboard.writeText = () => Promise.reject(new Error("denied"))));
    assert.equal(await copied("Copy the output"), helm(["template", shop(2), "--set", "replicas=7"]));
  },
  { permissions: ["clipboard-read", "clipboard-write"] },
);

readerTest("an upgrade shows its values and manifests before its review", async ({ open, page, preview }) => {
  const held = [];
  await page.route(/full-.*\.(xz|wasm)$/, (route) => held.push(route));
  await open(element('view="upgrade" old-set="replicas=1" values-text="replicas: 4"'));
  await preview().shows(/replicas: 4.*Loading the review/s);
  await preview().button("Manifests").click();
  await preview().shows(/spec:\s+replicas: 4/);

  await preview().button("Upgrade").click();
  await eventually(() => assert.equal(held.length, 1));
  await held[0].abort();
  await preview().shows(/Try again.*Could not load/s);
  await page.unroute(/full-.*\.(xz|wasm)$/);
  await preview().button("Try again").click();
  await preview().shows(/-\s+replicas: 1.*\+\s+replicas: 4/s);
});

readerTest("an example shows and follows edits before the full renderer arrives", async ({ open, page, preview }) => {
  const held = [];
  await page.route(/full-.*\.(xz|wasm)$/, (route) => held.push(route));
  await open(element('set="password=other" values-text="replicsa: 3"'));
  await preview().shows(/password: other/);
  await preview().write("replicas: 5\nreplicsa: 3");
  await preview().shows(/spec:\s+replicas: 5/);

  await eventually(() => assert.equal(held.length, 1));
  await held[0].abort();
  await preview().shows(/spec:\s+replicas: 5.*Could not load/s);
  await page.unroute(/full-.*\.(xz|wasm)$/);
  await preview().write("replicas: 6\nreplicsa: 3");
  await preview().shows(/spec:\s+replicas: 6.*replicsa has no effect/s);
});
