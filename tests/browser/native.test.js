// The wasm build against the native one, given the same seed and clock.
import assert from "node:assert/strict";
import { isUtf8 } from "node:buffer";
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { examplesFolder, readFolder } from "../../web/examples/read.js";
import { configMapChart, folderOf, pageTest, root } from "./harness.js";

const env = {
  seed: Array.from({ length: 32 }, (_, index) => index),
  now: 1_700_000_000,
  timeZone: "Asia/Tokyo",
};
const corpus = join(root, "../shared/corpus");

const build = ["build", "--quiet", "--workspace", "--example", "replay", "--message-format=json"];
const artifacts = execFileSync("cargo", build, { cwd: root, encoding: "utf8", maxBuffer: 1 << 26 })
  .trim()
  .split("\n");
const replay = artifacts.map(JSON.parse).findLast(({ executable }) => executable).executable;

/** Runs in the page. Both sides go through JSON, where null stands for undefined. */
async function answerInWasm(json) {
  const [env, [{ edit }, ...requests]] = JSON.parse(json);
  // On a busy machine, a chart that makes many RSA keys can pass the page's own time limit.
  const engine = (globalThis.engine ??= new globalThis.chartroomBridge.Engine(() => {}, env, 900));
  engine.edit((globalThis.paths ?? []).map((path) => [path, undefined]));
  engine.edit(edit);
  globalThis.paths = edit.map(([path]) => path);
  const answers = await Promise.all(requests.map((request) => engine.ask(request)));
  return JSON.stringify(answers, (_, value) => (typeof value === "bigint" ? Number(value) : (value ?? null)));
}

/** Renders a chart both ways, with no values and with each file, and gives the number of renders that succeeded. */
async function compare(page, folder, valuesFiles) {
  const content = (bytes) => (isUtf8(bytes) ? { text: bytes.toString() } : { binary: [...bytes] });
  const edit = (await readFolder(folder)).map(([path, bytes]) => [path, content(bytes)]);
  const values = [[], ...valuesFiles.map((path) => [{ name: "values", content: content(readFileSync(path)) }])];
  const input = JSON.stringify([
    env,
    [{ edit }, ...values.map((values) => ({ render: { values: { files: values } } }))],
  ]);
  const wasm = page.evaluate(answerInWasm, input);
  const native = JSON.parse(execFileSync(replay, { input, maxBuffer: 1 << 29 })).slice(1);
  assert.deepEqual(JSON.parse(await wasm), native, folder);
  return native.filter((answer) => answer.Ok).length;
}

const folders = (parent) =>
  readdirSync(parent, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => join(parent, name));

pageTest("the examples, and what depends on the machine, render alike", async (_, page) => {
  for (const folder of folders(examplesFolder)) assert.equal(await compare(page, folder, [`${folder}.values.yaml`]), 2);
  const calls = [
    "randAlphaNum 20",
    "randInt 0 9007199254740993",
    "uuidv4",
    'shuffle "abcdefgh"',
    'now | date "2006-01-02 15:04 MST"',
    'genPrivateKey "ecdsa"',
    'htpasswd "user" "word"',
    "mul 4294967296 3",
    "round 2.675 2",
    'trunc 4294967297 "wide"',
  ];
  const chart = configMapChart(calls.map((call, index) => `  key${index}: {{ ${call} | quote }}`).join("\n"));
  assert.equal(await compare(page, chart, []), 1);
});

pageTest(
  "the corpus renders alike",
  async (_, page) => {
    let rendered = 0;
    for (const folder of folders(corpus)) {
      const values = readdirSync(folder).filter((name) => name.endsWith(".yaml"));
      const chart = folderOf("chart", { "Chart.yaml": "" });
      execFileSync("tar", ["-xzf", join(folder, "chart.tgz"), "-C", chart, "--strip-components=1"]);
      rendered += await compare(
        page,
        chart,
        values.map((name) => join(folder, name)),
      );
    }
    // Helm refuses a few of the charts, and then it is the errors that must agree.
    assert.ok(rendered > folders(corpus).length);
  },
  { skip: !existsSync(corpus) && "there is no ../shared/corpus" },
);
