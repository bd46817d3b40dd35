// The packaged binary, its completions, and the sample workflow.
import assert from "node:assert/strict";
import { cpSync, mkdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { folderOf, helm, root } from "../browser/harness.js";
import { binaryArchive, run, shop, unpackBinary } from "./installed.js";
import { servesTest } from "./serves.js";

const folder = unpackBinary();
const chartroom = join(folder, "chartroom");

test("the binary renders as Helm does", () => {
  const line = ["template", "web", shop(2), "--set", "replicas=3"];
  assert.equal(run(chartroom, line, { cwd: folder }), helm(line));
});

servesTest("the binary carries the playground", () => chartroom);

test("bash completes commands, flags and their values", () => {
  const script = `source completions/chartroom.bash
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
    _chartroom chartroom "\${COMP_WORDS[COMP_CWORD]}" "\${COMP_WORDS[COMP_CWORD - 1]}"
    echo "\${COMPREPLY[*]}"`;
  const complete = (line) => run("bash", ["-c", script, "-", ...line.split(" ")], { cwd: folder }).trim();
  assert.equal(complete("chartroom temp"), "template");
  assert.equal(complete("chartroom diff --reuse"), "--reuse-values");
  assert.equal(complete("chartroom diff --output m"), "markdown");
  for (const name of ["_chartroom", "chartroom.fish"]) {
    assert.match(readFileSync(join(folder, "completions", name), "utf8"), /reuse-values/);
  }
});

test("the sample workflow's steps install chartroom and write the review", () => {
  const workflow = readFileSync(join(root, "docs/samples/upgrade-review.yml"), "utf8");
  const [install, review] = Array.from(workflow.matchAll(/run: \|\n((?: {10}.*\n)+)/g), ([, script]) => script);
  const cwd = folderOf("job", {
    "old/deploy/production.yaml": "tier: gold",
    "new/deploy/production.yaml": "replicas: 3",
  });
  cpSync(shop(1), join(cwd, "old/chart"), { recursive: true });
  cpSync(shop(2), join(cwd, "new/chart"), { recursive: true });
  mkdirSync(join(cwd, "temp"));
  const env = {
    ...process.env,
    ...Object.fromEntries(Array.from(workflow.matchAll(/^ {2}([A-Z]+): (.*)$/gm), (match) => match.slice(1))),
    CHARTROOM_URL: pathToFileURL(binaryArchive()).href,
    RUNNER_TEMP: join(cwd, "temp"),
    GITHUB_PATH: "path",
    GITHUB_STEP_SUMMARY: "summary",
  };
  run("bash", ["-eo", "pipefail", "-c", install], { cwd, env });
  env.PATH = readFileSync(join(cwd, "path"), "utf8").trim() + delimiter + env.PATH;
  run("bash", ["-eo", "pipefail", "-c", review], { cwd, env });
  assert.match(readFileSync(join(cwd, "summary"), "utf8"), /Deployment\/shop.*^\+ +replicas: 3$/ms);
});
