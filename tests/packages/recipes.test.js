// The manual's recipes, as it has them, from the packaged site and the npm package.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { eventually, folderOf, helm, serve } from "../browser/harness.js";
import { charts, host, html, readerTest, site } from "./docs-site.js";
import { fromManual, npmProject, run, shop } from "./installed.js";

const recipe = (heading, index) => fromManual("embedding.md", heading, index);
const PLAIN = recipe("Live examples in documentation");
const POLICY = recipe("Another origin").trim();
const under = (policy) => ({ "Content-Security-Policy": `default-src 'none'; img-src 'self'; ${policy}` });

async function isLive(example) {
  await example.shows(/spec:\s+replicas: 2/);
  await example.write("replicas: 8");
  await example.shows(/spec:\s+replicas: 8/);
  assert.equal(await example.editor("Manifests").evaluate((node) => getComputedStyle(node).whiteSpace), "pre");
}

readerTest("plain HTML, under the policy for its own origin", async ({ page, preview }) => {
  const policy = POLICY.replaceAll("https://assets.example", "'self'").replace("blob:", "");
  await page.goto(await host({ "/index.html": html(PLAIN) }, under(policy)));
  await isLive(preview());
});

readerTest("everything on another origin, under the policy for that", async ({ page, preview }) => {
  const assets = await host({}, { "Access-Control-Allow-Origin": "*" });
  const body = html(PLAIN.replaceAll('="/', `="${assets}/`));
  await page.goto(await serve(() => body, under(POLICY.replaceAll("https://assets.example", assets))));
  await isLive(preview());
});

readerTest("an iframe, on a page that allows no scripts", async ({ page, preview }) => {
  const assets = await host({});
  const sandbox = 'sandbox="allow-scripts allow-same-origin allow-popups"';
  const body = html(recipe("Sites that allow no scripts").replace('src="/', `${sandbox} src="${assets}/`));
  await page.goto(await serve(() => body, under(`frame-src ${assets}; style-src 'unsafe-inline'`)));
  const example = preview(0, page.frameLocator("iframe"));
  await isLive(example);
  await (await example.openInPlayground()).shows("Manifests", /replicas: 8/);
});

readerTest("a site built by MkDocs", async ({ page, preview }) => {
  const folder = folderOf("manual", {
    "mkdocs.yml": `site_name: Shop\ntheme: {name: mkdocs, highlightjs: false}\n${recipe("MkDocs")}`,
    "docs/index.md": "# Shop\n",
    "docs/scaling.md": `# Scaling\n\n${recipe("MkDocs", 1)}\n<div>\n${recipe("Inline charts and values")}</div>\n`,
    ...Object.fromEntries(Object.entries(charts).map(([name, data]) => [`docs/charts/${name}`, data])),
  });
  cpSync(site, join(folder, "docs/chartroom"), { recursive: true });
  run(process.env.MKDOCS, ["build", "--strict", "--quiet"], { cwd: folder });
  const address = `${await serve((path) => readFile(join(folder, path)))}/site/scaling/`;
  await page.goto(address);
  await isLive(preview(0));
  await preview(1).shows(/greeting: Hello, world/);

  // The theme has shortcuts on these keys, for the next page, the previous one and search.
  await preview(1).write("name: ");
  await page.keyboard.type("pens");
  await preview(1).shows(/greeting: Hello, pens/);
  assert.equal(page.url(), address);
});

readerTest("the npm package in a browser", async ({ page, preview }) => {
  const project = npmProject();
  const resolve = 'console.log(JSON.stringify(require("chartroom/package.json").exports))';
  const exported = JSON.parse(run(process.execPath, ["--input-type=commonjs", "-e", resolve], { cwd: project }));
  const path = (name) => `./node_modules/chartroom/${exported[name].default}`;
  const imports = JSON.stringify({ imports: { chartroom: path("."), "chartroom/element": path("./element") } });
  const scripts = `<script type="importmap">${imports}</script><script type="module">import "chartroom/element"</script>`;
  const files = { ...charts, "index.html": html(scripts + PLAIN.replace(/<script.*/, "")) };
  await page.goto(await serve((path) => files[path.split("/").at(-1)] ?? readFile(join(project, path))));

  const [manifest, changed] = await page.evaluate(async () => {
    const { diff, render } = await import("chartroom");
    const download = async (name) => (await fetch(name)).arrayBuffer();
    const [oldChart, chart] = await Promise.all(["shop-1.0.0.tgz", "shop-2.0.0.tgz"].map(download));
    return [(await render({ chart, releaseName: "web" })).manifest, (await diff({ oldChart, chart })).changed];
  });
  assert.deepEqual([manifest, changed], [helm(["template", "web", shop(2)]), true]);
  await isLive(preview());
  await eventually(() => assert.equal(page.workers().length, 1));
});
