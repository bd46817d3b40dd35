import { spawn } from "node:child_process";
import { once } from "node:events";
import { dirname } from "node:path";
import { createInterface } from "node:readline";
import { pageTest } from "../browser/harness.js";
import { shop } from "./installed.js";

/** A test that the binary which `locate` gives shows a chart in its own playground. */
export function servesTest(name, locate) {
  const run = async (playground, page) => {
    const chart = shop(2);
    const server = spawn(locate(), ["serve", chart, "--port", "0"], {
      cwd: dirname(chart),
      stdio: ["ignore", "pipe", 2],
    });
    const ended = once(server, "exit");
    try {
      const [line] = await Promise.race([once(createInterface(server.stdout), "line"), ended]);
      await page.goto(`${line}`.match(/http\S+/)[0]);
      await playground.shows("Manifests", /image: "shop:2"/);
    } finally {
      server.kill();
      await ended;
    }
  };
  pageTest(name, run, { visit: false });
}
