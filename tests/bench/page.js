// The playground in Chromium, beside one `helm template` of the same chart.
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { packaged, pageTest, serve } from "../browser/harness.js";
import { GROWING } from "./inputs.js";
import { HELM, chartsIn, heading, percentile, root, row, templateArgs, timeInTurns } from "./measure.js";

const KEYSTROKES = 60;
const WARM_UP = 10;
const TYPING_GAP_MS = 150;
/** A fixed gap would press every key at the same point of a frame, so the gaps are spread over this much more. */
const FRAME_MS = 17;
/** Each has the text to type at on its last line. Most charts copy one of them into every object. */
const TYPED = ["commonLabels:\n  typed: a", "global:\n  additionalLabels:\n    typed: a"];

const [folder, ...names] = process.argv.slice(2);
const charts = chartsIn(folder, names);

/** Opens a chart from a link, and gives the gzipped bytes of the site that were fetched before it showed. */
async function open(playground, page, chart) {
  const archive = readFileSync(statSync(chart).isDirectory() ? packaged(chart) : chart);
  const origin = await serve(() => archive, { "Access-Control-Allow-Origin": "*" });
  const requests = [];
  page.context().on("request", (request) => requests.push(request));
  await page.addInitScript(() => {
    const hasShown = () => document.querySelector(".object-list") && (window.shownAt ??= Date.now());
    new MutationObserver(hasShown).observe(document, { subtree: true, childList: true });
  });
  await playground.visit(`?chart=${origin}/chart.tgz`);
  await playground.explained();
  const shownAt = await page.evaluate(() => window.shownAt);
  const early = requests.filter((it) => it.url().startsWith(playground.site) && it.timing().startTime < shownAt);
  const files = new Set(early.map((it) => it.url().replace(/\/\?.*/, "/index.html")));
  return [...files].reduce((sum, url) => sum + gzipSync(readFileSync(join(root, "dist", basename(url)))).length, 0);
}

/** In the page: the milliseconds from the next key press until its manifests, and its findings, have been painted. */
function watchKeystroke() {
  let pressed;
  addEventListener("keydown", (event) => (pressed = event.timeStamp), { once: true, capture: true });
  const footer = document.querySelector("footer");
  const untilIdle = (selector) =>
    new Promise((resolve) => {
      let wasBusy;
      const observer = new MutationObserver(() => {
        const isBusy = document.querySelector(selector).ariaBusy === "true";
        wasBusy ||= isBusy;
        if (isBusy || !wasBusy) return;
        observer.disconnect();
        // A task posted from a frame's callback runs once that frame is painted.
        const done = () => resolve(performance.now() - pressed);
        requestAnimationFrame(() => scheduler.postTask(done, { priority: "user-blocking" }));
      });
      observer.observe(footer, { subtree: true, attributes: true });
    });
  window.measured = Promise.all([untilIdle("footer"), untilIdle(".tally")]).then(([painted, explained]) => {
    return { painted, explained, render: Number(footer.textContent.match(/ in (\d+) ms/)[1]) };
  });
}

function valuesFor(chart) {
  const isRead = (input) =>
    spawnSync(HELM, [...templateArgs(chart), "-f", "-"], { input, maxBuffer: Infinity }).stdout.includes("typed");
  return TYPED.find(isRead) ?? TYPED[0];
}

/** Types at the end of `values`. */
async function type(playground, page, values, { count = KEYSTROKES, gap = TYPING_GAP_MS } = {}) {
  await playground.write(playground.values(), values);
  await playground.explained();
  const times = [];
  for (let index = 0; index < WARM_UP + count; index++) {
    await page.evaluate(watchKeystroke);
    await page.keyboard.press(index % 5 < 3 ? "abcdefghijk"[index % 11] : "Backspace");
    times.push(await page.evaluate(() => window.measured));
    await sleep(gap && gap + (index % FRAME_MS));
  }
  const at = (measure, share) =>
    percentile(
      times.slice(WARM_UP).map((time) => time[measure]),
      share,
    );
  const [render, painted, explained] = ["render", "painted", "explained"].map((measure) => at(measure, 0.5));
  return { render, painted, slowest: at("painted", 0.95), explained };
}

/** Resident megabytes of the process that holds the page and its workers. */
async function memory(page) {
  await page.requestGC();
  const session = await page.context().browser().newBrowserCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  const ids = processInfo.filter(({ type }) => type === "renderer").map(({ id }) => id);
  const sizes = execFileSync("ps", ["-o", "rss=", "-p", ids.join()], { encoding: "utf8" });
  return Math.max(...sizes.trim().split(/\s+/)) / 1024;
}

function measure(name, titles, cells) {
  pageTest(
    name,
    async (playground, page) => {
      if (titles) heading(...titles);
      row(name, ...(await cells(playground, page)));
    },
    { visit: false },
  );
}

const SPEED = [
  "Chart",
  "Helm, ms",
  "Re-render, ms",
  "Keystroke, ms",
  "Share of Helm's",
  "95th percentile",
  "With findings",
  "First load, MB",
];
charts.forEach(([name, chart], index) =>
  measure(name, index === 0 && SPEED, async (playground, page) => {
    const [helm] = timeInTurns([[HELM, templateArgs(chart)]]);
    const bytes = await open(playground, page, chart);
    const { render, painted, slowest, explained } = await type(playground, page, valuesFor(chart));
    return [helm, render, painted, (painted / helm).toFixed(2), slowest, explained, (bytes / 1e6).toFixed(2)];
  }),
);

measure(
  charts[0][0],
  ["Chart", ...[250, 500, 750, 1000].map((n) => `MB after ${n} edits`)],
  async (playground, page) => {
    await open(playground, page, charts[0][1]);
    const sizes = [];
    while (sizes.length < 4) {
      await type(playground, page, valuesFor(charts[0][1]), { count: 250 - WARM_UP, gap: 0 });
      sizes.push(await memory(page));
    }
    return sizes;
  },
);

const GROWTH = ["Size", "Re-render, ms", "Keystroke, ms", "MB"];
const sizes = Object.entries(GROWING).flatMap(([size, make]) => [1, 10].map((scale) => [size, scale, make]));
sizes.forEach(([size, scale, make], index) =>
  measure(`${scale} × ${size}`, index === 0 && GROWTH, async (playground, page) => {
    await open(playground, page, make(scale));
    const { render, painted } = await type(playground, page, "global:\n  tag: a", { count: 10 });
    return [render, painted, await memory(page)];
  }),
);
