// The native programs that some tests start.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { root } from "./harness.js";

// These flags find what the Rust tests have built.
const build = ["build", "--quiet", "--workspace", "--test", "helm", "--example", "cluster", "--message-format=json"];
const built = execFileSync("cargo", build, { cwd: root, encoding: "utf8", maxBuffer: 1 << 26 })
  .trim()
  .split("\n")
  .map(JSON.parse);

/** Runs a program until it has printed a line. */
async function start(name, args, options) {
  const { executable } = built.find(({ executable, target }) => executable && target.name === name);
  const child = spawn(executable, args, { stdio: ["pipe", "pipe", 2], ...options });
  const ended = once(child, "exit");
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), ended]);
  if (typeof line !== "string") throw new Error(`${name} ended with status ${line}`);
  return { child, line, ended };
}

/** Starts `chartroom serve` on the built site. */
export async function startServing(args, options) {
  const { child, line, ended } = await start("chartroom", ["serve", "--site", join(root, "dist"), ...args], options);
  return { address: line.match(/http\S+/)[0], stop: () => child.kill() && ended };
}

/** Starts etcd and kube-apiserver. */
export async function startCluster() {
  const { child, line, ended } = await start("cluster", []);
  return { kubeconfig: line, stop: () => child.stdin.end() && ended };
}
