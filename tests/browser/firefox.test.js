// The main jobs in a stock Firefox, over WebDriver BiDi. `./dev tool firefox` installs it, and Puppeteer.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { after, test } from "node:test";
import { configMapChart, eventually, helm, packaged, root, serve, serveSite } from "./harness.js";

const archive = packaged(configMapChart('  size: "{{ .Values.size }}"', { "values.yaml": "size: 1\n" }));
const VALUES = '.cm-content[aria-label="Your values: my-values.yaml"]';
const MANIFESTS = '.cm-content[aria-label="Manifests"]';
const CHANGE = '[data-object="ConfigMap/demo"]';

let browser;
after(async () => (await browser)?.close());

/** It looks up no name, and its proxy for all but loopback passes nothing on. */
async function launch() {
  const port = Number(new URL(await serve(() => undefined)).port);
  const extraPrefsFirefox = {
    "network.dns.disabled": true,
    "network.trr.mode": 5,
    "network.proxy.type": 1,
    "network.proxy.http": "127.0.0.1",
    "network.proxy.http_port": port,
    "network.proxy.ssl": "127.0.0.1",
    "network.proxy.ssl_port": port,
    "network.proxy.allow_bypass": false,
    "network.proxy.failover_direct": false,
  };
  const puppeteer = createRequire(join(root, ".tools/puppeteer/"))("puppeteer-core");
  const defaultViewport = { width: 1440, height: 900 };
  return puppeteer.launch({
    browser: "firefox",
    executablePath: process.env.FIREFOX,
    extraPrefsFirefox,
    defaultViewport,
  });
}

class Tab {
  constructor(page) {
    this.page = page;
  }

  press = (name) => this.page.locator(`::-p-xpath(//button[@aria-label="${name}" or .="${name}"])`).click();
  text = (selector) => this.page.$eval(selector, (element) => element.innerText);
  shows = (selector, pattern) => eventually(async () => assert.match(await this.text(selector), pattern));

  async open(file) {
    await this.press("Open");
    await (await this.page.waitForSelector("dialog input[multiple]")).uploadFile(file);
    await this.shows(MANIFESTS, /size: "1"/);
  }

  async write(selector, text) {
    await this.page.locator(selector).click();
    await this.page.keyboard.type(text);
  }
}

/** `run` is given a way to open tabs, at the site or at an address from there. Each test has an origin of its own. */
function firefoxTest(name, run) {
  test(name, { skip: !process.env.FIREFOX && "there is no Firefox" }, async () => {
    const site = await serveSite();
    const pages = [];
    const errors = [];
    await run(async (address = "") => {
      const page = await (await (browser ??= launch())).newPage();
      pages.push(page.on("pageerror", (error) => errors.push(error)));
      await page.goto(new URL(address, site).href);
      return new Tab(page);
    });
    for (const page of pages) await page.close();
    assert.deepEqual(errors, []);
  });
}

firefoxTest("Firefox opens a chart, follows typing, undoes, and keeps each tab's work", async (newTab) => {
  const tab = await newTab();
  await tab.open(archive);
  await tab.write(VALUES, "size: 7");
  await tab.shows(MANIFESTS, /size: "7"/);
  assert.equal((await tab.text(MANIFESTS)).trim(), helm(["template", archive, "--set", "size=7"]).trim());
  await tab.press("Delete my-values.yaml");
  await tab.shows(MANIFESTS, /size: "1"/);
  await tab.press("Undo");
  await tab.shows(MANIFESTS, /size: "7"/);
  await tab.page.reload();
  await tab.shows(MANIFESTS, /size: "7"/);

  const second = await newTab();
  await second.write(VALUES, "8");
  await second.press("Saved work");
  await eventually(async () => assert.equal((await second.page.$$('[aria-label="Work"] li')).length, 2));
  await tab.page.bringToFront();
  await tab.page.reload();
  await tab.shows(MANIFESTS, /size: "7"/);
});

firefoxTest("Firefox reviews an upgrade, and opens the link that shares it", async (newTab) => {
  const tab = await newTab();
  await tab.open(archive);
  await tab.press("Upgrade");
  await tab.press("Use the current chart and values");
  await tab.write(VALUES, "size: 2");
  const change = /size: "1"[^]*size: "2"/;
  await tab.shows(CHANGE, change);
  await tab.press("Share");
  const field = await tab.page.waitForSelector('.ways[aria-busy="false"] [aria-label="Link"]');
  const reader = await newTab(await field.evaluate((input) => input.value));
  await reader.shows(CHANGE, change);
});

firefoxTest("Firefox shows an embedded preview, which follows typing", async (newTab) => {
  const host = await serve(() => readFileSync(archive), { "Access-Control-Allow-Origin": "*" });
  const tab = await newTab(`embed.html?chart=${host}/demo.tgz`);
  await tab.shows("chartroom-preview >>> #app", /size: "1"/);
  await tab.write('chartroom-preview >>> .cm-content[aria-label^="Your values"]', "size: 3");
  await tab.shows("chartroom-preview >>> #app", /size: "3"/);
});
