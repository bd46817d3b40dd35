// `cargo install --git` on the last commit. It compiles everything afresh, so only `./dev test install` runs it.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { delimiter, dirname, join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { folderOf, helm, root } from "../browser/harness.js";
import { run, shop } from "./installed.js";
import { servesTest } from "./serves.js";

// A wasm-opt that fails hides any that this machine has.
const folder = folderOf("install", { "lacking/wasm-opt": "#!/bin/sh\nexit 1\n" });
run("chmod", ["+x", join(folder, "lacking/wasm-opt")]);
const rustc = join(run("rustc", ["--print", "sysroot"]).trim(), "bin/rustc");

/** Installs with `tools` first on the path, and gives the binary. Both installs share their dependencies. */
function install(tools) {
  const env = { ...process.env, PATH: tools + delimiter + process.env.PATH, RUSTC: rustc };
  const [cargo, target] = [join(dirname(rustc), "cargo"), join(folder, "target")];
  const source = ["--locked", "--git", pathToFileURL(root).href, "chartroom"];
  run(cargo, ["install", "--debug", "--force", "--root", folder, "--target-dir", target, ...source], {
    cwd: folder,
    env,
  });
  return join(folder, "bin/chartroom");
}

test("without the wasm tools it renders, and serve says how to get the playground", () => {
  const chartroom = install(join(folder, "lacking"));
  const line = ["template", "web", shop(2)];
  assert.equal(run(chartroom, line), helm(line));
  const { status, stderr } = spawnSync(chartroom, ["serve"], { encoding: "utf8" });
  assert.equal(status, 1);
  assert.match(stderr, /built without the playground.*\.\/dev build.*wasm-opt/s);
});

servesTest("with them it carries the playground", () => install(process.env.WASM_TOOLS));
