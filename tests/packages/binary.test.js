// The packaged binary, its completions, and the action that installs it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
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

test("the action's first step installs chartroom", () => {
  const action = readFileSync(join(root, "ci/github/action.yml"), "utf8");
  const [, install] = action.match(/run: \|\n((?: {8}.*\n)+)/);
  const cwd = folderOf("job", { path: "" });
  const env = { ...process.env, URL: pathToFileURL(binaryArchive()).href, RUNNER_TEMP: cwd, GITHUB_PATH: "path" };
  run("bash", ["-eo", "pipefail", "-c", install], { cwd, env });
  const installed = join(readFileSync(join(cwd, "path"), "utf8").trim(), "chartroom");
  assert.match(run(installed, ["review", "--help"], { cwd }), /--markdown-out/);
});
