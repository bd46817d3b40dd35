// The page under `chartroom serve`, following files as they are saved.
import assert from "node:assert/strict";
import { realpathSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { configMapChart, eventually, pageTest } from "./harness.js";
import { startServing } from "./programs.js";
import { FIXTURE, follow, fragmentOf, plain } from "./sharing.js";
import { fixture, storage } from "./storage.js";

const VALUES = "size: 1\n\n\ncolour: red\n";

/** Serves a new chart with a values file, and runs `steps` with the page open on it. */
function serveTest(name, steps) {
  const run = async (playground, page) => {
    const chart = configMapChart('  all: "{{ .Values.size }} {{ .Values.colour }} {{ .Values.shape }}"');
    const path = (name) => join(dirname(chart), name);
    // As most editors do.
    const save = (name, text) => {
      writeFileSync(path("saving"), text);
      renameSync(path("saving"), path(name));
    };
    save("mine.yaml", VALUES);
    let server;
    const stop = () => server.stop();
    const start = async (port, prefix = "") => {
      const flags = ["--port", port, "-f", `${prefix}mine.yaml`, "--set", "shape=round"];
      server = await startServing([`${prefix}demo`, ...flags], { cwd: dirname(chart) });
      await page.goto(server.address);
    };
    const newTab = () => playground.newTab(server.address);
    const renders = (pattern) => playground.shows("Manifests", pattern);
    try {
      await start("0");
      await renders(/all: "1 red round"/);
      await steps({ playground, page, path, save, renders, start, stop, newTab });
    } finally {
      await stop();
    }
  };
  pageTest(name, run, { visit: false });
}

serveTest("follows files as they are saved, made and deleted", async ({ playground, page, path, save, renders }) => {
  assert.equal(new URL(page.url()).hash, "");
  save("mine.yaml", VALUES.replace("1", "2"));
  await renders(/all: "2 red round"/);
  save("demo/templates/more.yaml", "kind: More\n");
  await renders(/kind: More/);
  await playground.file("templates/more.yaml").click();
  rmSync(path("demo/templates/more.yaml"));
  await playground.file("templates/more.yaml").waitFor({ state: "detached" });

  rmSync(path("mine.yaml"));
  await playground.shows(playground.notice(), /not following the files: open mine.yaml/);
  save("mine.yaml", VALUES.replace("1", "3"));
  await renders(/all: "3 red round"/);
  await playground.notice().waitFor({ state: "detached" });
});

serveTest("keeps what was typed through saves, clashes and reloads", async ({ playground, page, save, renders }) => {
  await playground.write(playground.values("mine.yaml"), VALUES.replace("red", "blue"));
  await renders(/all: "1 blue round"/);
  save("mine.yaml", VALUES.replace("1", "2"));
  await renders(/all: "2 blue round"/);
  await playground.reload();
  await renders(/all: "2 blue round"/);
  await playground.shows(page.locator(".following"), /1 file edited here only/);

  save("mine.yaml", VALUES.replace("red", "green"));
  await playground.shows(playground.notice(), /mine.yaml was edited here, and changed or deleted on disk/);
  await page.keyboard.type("\n");
  await renders(/all: "2 blue round"/);
  await playground.button("Use the saved one").click();
  await renders(/all: "1 green round"/);
  await playground.button("Undo").click();
  await renders(/all: "2 blue round"/);
  await playground.button("Drop edits").click();
  await renders(/all: "1 green round"/);
});

serveTest("says when the server stops, and goes on with the next run", async (serving) => {
  const { playground, page, save, renders, start, stop } = serving;
  await playground.write(playground.values("mine.yaml"), VALUES.replace("red", "blue"));
  await stop();
  await playground.shows(playground.notice(), /chartroom serve has stopped/);
  save("mine.yaml", VALUES.replace("1", "2"));
  await start(new URL(page.url()).port);
  await renders(/all: "2 blue round"/);
});

serveTest("leaves another chart alone, and finds the way back", async ({ playground, save, renders }) => {
  await playground.open(configMapChart("  other: chart"));
  await renders(/other: chart/);
  save("mine.yaml", VALUES.replace("1", "2"));
  await playground.button("Back to demo").click();
  await renders(/all: "2 red round"/);
});

serveTest("the way back leads to the edits, past two charts and a reload", async ({ playground, renders }) => {
  await playground.write(playground.values("mine.yaml"), VALUES.replace("red", "blue"));
  await playground.open(configMapChart("  other: first"));
  await playground.open(configMapChart("  other: second"));
  await playground.reload();
  await renders(/other: second/);
  await playground.button("Back to demo").click();
  await renders(/all: "1 blue round"/);
});

serveTest("an idle tab does not write over what another typed", async ({ playground, page, save, renders, newTab }) => {
  await playground.write(playground.values("mine.yaml"), VALUES.replace("red", "blue"));
  await eventually(async () => assert.match(await storage(page), /blue/));
  const second = await newTab();
  await second.write(second.values("mine.yaml"), VALUES.replace("red", "green"));
  await second.reload();
  await second.page.close();
  save("mine.yaml", VALUES.replace("1", "2"));
  await renders(/all: "2 blue round"/);
  await playground.reload();
  await (await newTab()).shows("Manifests", /all: "2 green round"/);
});

serveTest("a reload while a file is missing keeps the draft, and following goes on", async (serving) => {
  const { playground, path, save, renders } = serving;
  await playground.write(playground.values("mine.yaml"), VALUES.replace("red", "blue"));
  rmSync(path("mine.yaml"));
  await playground.reload();
  await renders(/all: "1 blue round"/);
  await playground.shows(playground.notice(), /not following the files/);
  save("mine.yaml", VALUES.replace("1", "2"));
  await renders(/all: "2 blue round"/);
});

serveTest("a values file that is only in the page is pointed out, and dropped with the edits", async (serving) => {
  const { playground, page, renders } = serving;
  await playground.button("Add a values file").click();
  await playground.write(playground.values(), "size: 9");
  await playground.shows(page.locator(".following"), /my-values.yaml is only here, and wins over mine.yaml/);
  await playground.tab("mine.yaml").click();
  await playground.button("Rename mine.yaml").click();
  await page.getByLabel("New name").fill("copy.yaml");
  await page.keyboard.press("Enter");
  await playground.button("Drop edits").click();
  await renders(/all: "1 red round"/);
  assert.deepEqual(await page.getByRole("tab", { name: /yaml/ }).allInnerTexts(), ["mine.yaml"]);
});

serveTest("Ctrl+Z undoes typing, and not a save on disk", async ({ playground, page, save, renders }) => {
  await playground.values("mine.yaml").focus();
  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.insertText("dish");
  await renders(/all: "1 reddish round"/);
  save("mine.yaml", VALUES.replace("1", "2"));
  await renders(/all: "2 reddish round"/);
  await page.keyboard.press("ControlOrMeta+z");
  await renders(/all: "2 red round"/);
});

serveTest("a draft of version 1 is found, however the paths are spelled", async (serving) => {
  const { page, path, renders, start, stop } = serving;
  await storage(page, fixture("storage-1").replace("/project", realpathSync(path("."))));
  await page.reload();
  await renders(/all: "1 blue round"/);
  await page.getByLabel("--set").fill("shape=square");
  await stop();
  await start(new URL(page.url()).port, "./");
  await page.getByRole("tab", { name: "./mine.yaml" }).waitFor();
  await renders(/all: "1 blue square"/);
});

pageTest(
  "opens a review's file, and a link asks nothing of the agent",
  async (playground, page) => {
    const server = await startServing([`${FIXTURE}.review.json`, "--port", "0"]);
    try {
      await page.goto(server.address);
      await playground.shows(page.locator(".review"), /Is this enough\?/);
      const asked = [];
      page.on("request", (request) => request.url().includes("/api/") && asked.push(request.url()));
      const template = 'kind: A\nfound: {{ len (lookup "v1" "Secret" "" "") }}';
      await follow(playground, page.url() + fragmentOf(plain("", template)));
      await playground.shows("Manifests", /found: 0/);
      assert.deepEqual(asked, []);
    } finally {
      await server.stop();
    }
  },
  { visit: false },
);
